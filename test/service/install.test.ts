import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram } from '../../src/home/tools.js';
import { installService, uninstallService } from '../../src/service/install.js';
import { serviceStatus } from '../../src/service/status.js';
import { unitFor, unitText } from '../../src/service/unit.js';
import { testOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { makeBuild, newHome, stopAll } from './support.js';

const { programs } = makeBuild('one');
const awkward = { NIGHTSHIFT_HOME: '/my "home"/100%/$x/<&>' };
const analyzeTest = (await findProgram('systemd-analyze', process.env)) ? test : test.skip;
afterEach(stopAll);

/** A home whose `systemctl` is a script, so the machine's own is never touched. */
function homeWithSystemctl(body) {
  const folder = tempDir();
  writeFiles(folder, { systemctl: `#!/bin/sh\necho "$*" >> "$HOME/calls"\n${body}` });
  return newHome({ PATH: [folder, process.env.PATH].join(delimiter) });
}

testOnLinux("install hands the service over to the unit's own command, and uninstall removes the unit", async () => {
  const env = homeWithSystemctl(`[ "$2" = enable ] || exit 0
command=$(sed -n 's/^ExecStart=://p' "$HOME/.config/systemd/user/$4")
env -i /bin/sh -c "exec $command" > /dev/null 2>&1 &
echo $! > "$HOME/pid"`);
  const file = await installService(env, undefined, programs);
  const supervisor = Number(readFileSync(join(env.HOME, 'pid'), 'utf8'));
  expect(await serviceStatus(env)).toMatchObject({ running: true, pids: { supervisor } });

  expect(await uninstallService(env)).toBe(file);
  expect(readFileSync(join(env.HOME, 'calls'), 'utf8')).toMatch(/--user disable nightshift-\w+\.service/);
  expect(await uninstallService(env)).toBeUndefined();
});

testOnLinux('with no user manager, install is refused, leaves no unit and keeps the service running', async () => {
  const env = homeWithSystemctl('echo Failed to connect to bus >&2; exit 1');
  await expect(installService(env, undefined, programs)).rejects.toThrow(/Failed to connect to bus/);
  expect(existsSync(unitFor(env).file)).toBe(false);
  expect((await serviceStatus(env)).running).toBe(true);
});

analyzeTest('systemd accepts the unit, whatever its paths hold', async () => {
  const folder = tempDir();
  const text = await unitText(unitFor(awkward, 'linux'), awkward);
  writeFiles(folder, { 'nightshift.service': text });
  const args = ['verify', '--recursive-errors=no', join(folder, 'nightshift.service')];
  expect(spawnSync('systemd-analyze', args, { encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
  expect(text).toContain('"NIGHTSHIFT_HOME=/my \\"home\\"/100%%/$x/<&>"');
});

test("a path stays text in launchd's agent", async () => {
  const text = await unitText(unitFor(awkward, 'darwin'), awkward);
  expect(text).toContain('<string>/my "home"/100%/$x/&#60;&#38;&#62;/service/start.sh</string>');
  expect(text).not.toContain('{{');
});
