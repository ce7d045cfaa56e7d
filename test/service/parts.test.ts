import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { buildSync } from 'esbuild';
import { identify, isAlive } from '../../src/home/identity.js';
import { packageFile } from '../../src/home/paths.js';
import { claim, liveSupervisor } from '../../src/service/claim.js';
import { boundLog } from '../../src/service/logs.js';
import { eventually } from '../support/eventually.js';
import { scrubbedEnv, tempDir, writeFiles } from '../support/repo.js';

test("of many that race for a dead supervisor's place, exactly one wins", async () => {
  const self = identify(process.pid);
  for (let round = 0; round < 20; round++) {
    const env = { NIGHTSHIFT_HOME: tempDir() };
    await claim(env, { ...self, started: 'before the reboot' });
    expect(await liveSupervisor(env)).toBeUndefined();
    const wins = await Promise.all(Array.from({ length: 10 }, () => claim(env, self)));
    expect(wins.filter(Boolean)).toHaveLength(1);
  }
});

test('a full log is emptied under its writer, and its end is kept', async () => {
  const file = join(tempDir(), 'worker.log');
  const log = openSync(file, 'a');
  writeSync(log, `${'x'.repeat(12 * 2 ** 20)}last`);
  await boundLog(file);
  writeSync(log, 'next');
  closeSync(log);
  await boundLog(file);
  expect(readFileSync(file, 'utf8')).toBe('next');
  expect(statSync(`${file}.1`).size).toBe(5 * 2 ** 20);
  expect(readFileSync(`${file}.1`, 'utf8').endsWith('last')).toBe(true);
});

test.each(['SIGKILL', 'SIGUSR2'])('the hold on sleep ends when its caller dies or lets go (%s)', async (signal) => {
  const env = scrubbedEnv();
  const inhibitor = '#!/bin/sh\necho $$ > "$HOME/new"; mv "$HOME/new" "$HOME/pid"\nfor last; do :; done\nexec "$last"';
  writeFiles(env.HOME, { 'systemd-inhibit': inhibitor, caffeinate: inhibitor });
  const contents = `import { keepAwake } from './awake.js';
    let release; process.on('SIGUSR2', () => release()); release = keepAwake(); setInterval(() => {}, 1000);`;
  const outfile = join(env.HOME, 'caller.cjs');
  buildSync({ stdin: { contents, resolveDir: packageFile('src/service') }, bundle: true, platform: 'node', outfile });
  const caller = spawn(process.execPath, [outfile], { env: { ...env, PATH: [env.HOME, env.PATH].join(delimiter) } });
  try {
    await eventually(() => existsSync(join(env.HOME, 'pid')));
    const hold = identify(Number(readFileSync(join(env.HOME, 'pid'), 'utf8')));
    expect(isAlive(hold)).toBe(true);
    caller.kill(signal);
    await eventually(() => !isAlive(hold));
  } finally {
    caller.kill('SIGKILL');
  }
});
