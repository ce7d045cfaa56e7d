import { judgeDisk, probeMachine } from '../../src/preflight/machine.js';
import { testOnLinux } from '../support/linux.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

const profile = makeRepo(undefined, { origin: false }).profile();
const desktop = { 'proc/self/cgroup': '0::/user.slice/user-1.slice/user@1.service/app.slice/terminal.scope' };
const ssh = { 'proc/self/cgroup': '0::/user.slice/user-1.slice/session-4.scope' };
const supply = (text) => ({ 'sys/class/power_supply/one/uevent': text });

testOnLinux.each([
  ['a plain server', {}, []],
  ['a laptop on its battery', supply('POWER_SUPPLY_STATUS=Discharging'), ['Plug it in.']],
  ['a laptop that is plugged in', supply('POWER_SUPPLY_STATUS=Charging'), []],
  ['a wireless mouse', supply('POWER_SUPPLY_STATUS=Discharging\nPOWER_SUPPLY_SCOPE=Device'), []],
  ['a desktop session', desktop, ['Run: loginctl enable-linger']],
  ['a desktop session that lingers', { ...desktop, 'var/lib/systemd/linger/me': '' }, []],
  ['a login that leaves its processes', { ...ssh, 'etc/systemd/logind.conf': '#KillUserProcesses=no' }, []],
  [
    'a login that kills its processes',
    { ...ssh, 'etc/systemd/logind.conf.d/a.conf': 'KillUserProcesses=yes' },
    ['Run: loginctl enable-linger && nightshift service install'],
  ],
])('%s gets the warnings that fit', async (_, files, repairs) => {
  const root = tempDir();
  writeFiles(root, files);
  const [disk, ...others] = await probeMachine({ ...profile, env: { ...profile.env, USER: 'me' } }, root);
  expect(disk.text).toMatch(/GB of disk is free/);
  expect(others.map(({ repair }) => repair)).toEqual(repairs);
});

test('a low disk warns, and a full one refuses', () => {
  expect([50e9, 1e9, 1e6].map((bytes) => judgeDisk('/data', bytes).verdict)).toEqual(['ok', 'warn', 'refuse']);
});
