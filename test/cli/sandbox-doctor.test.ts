import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { testOnLinux } from '../support/linux.js';
import { nightshift } from '../support/night.js';
import { makeRepo, scrubbedEnv, writeFiles } from '../support/repo.js';
import { onlyPrograms } from '../support/toolchains.js';

function machine(files) {
  const PATH = onlyPrograms();
  const made = makeRepo(files, { origin: false, env: { ...scrubbedEnv(), PATH } });
  return {
    ...made,
    PATH,
    doctor: (...flags) => nightshift(['doctor', '--sandbox', ...flags], { ...made, cwd: made.repo }),
  };
}

test('doctor --sandbox finds every promise kept, names a tool that fails, and leaves nothing behind', async () => {
  const { doctor, env, git, PATH } = machine();
  env.SOME_TOKEN = 'planted-0123456789-abcdefghij';
  writeFiles(PATH, { pi: `#!/bin/sh\necho 1.2.3; echo "cannot open $HOME/.pi with ${env.SOME_TOKEN}"; exit 3` });
  const { exitCode, stdout } = await doctor();
  expect(stdout.match(/^FAIL.*/gm)).toEqual([expect.stringMatching(/^FAIL +pi starts +1\.2\.3$/)]);
  expect(stdout).toMatch(/^Nightshift \d.*Node \d.*\n.*\nSandbox: (bubblewrap|Seatbelt)\n/);
  expect(stdout).toContain('cannot open ~/.pi with [redacted]\n  The job exited with status 3.');
  expect([exitCode, readdirSync(env.HOME), git('status', '--porcelain')]).toEqual([1, ['.gitconfig'], '']);
});

test('with the sandbox off, every promise of a refusal fails', async () => {
  const { exitCode, stdout } = await machine({ 'nightshift.yaml': 'sandbox: false\n' }).doctor('--json');
  const held = JSON.parse(stdout).rows.filter(({ ok }) => ok);
  expect(exitCode).toBe(1);
  expect(held.map(({ title }) => title).filter((title) => !/^(A job|git|node|limits\.\w+) /.test(title))).toEqual([
    'sandbox.ports opens a port',
    "Your shell's other variables are withheld",
  ]);
});

testOnLinux('a sandbox that cannot start keeps no promise', async () => {
  const { doctor, PATH } = machine();
  rmSync(join(PATH, 'bwrap'));
  writeFiles(PATH, { bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' });
  const { exitCode, stdout } = await doctor();
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/FAIL +A job starts.*uid map.*0 of 1 hold/s)]);
});
