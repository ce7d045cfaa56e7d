import { cpSync, existsSync, readFileSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { SaxesParser } from 'saxes';
import { packageFile } from '../../src/home/paths.js';
import { readLaunch } from '../../src/service/files.js';
import { serviceStatus } from '../../src/service/status.js';
import { stopService } from '../../src/service/stop.js';
import { unitFor, unitText } from '../../src/service/unit.js';
import { eventually } from '../support/eventually.js';
import { describeOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { newHome, stopAll } from './support.js';

afterEach(stopAll);

const RUN_UNIT = `command=$(sed -n 's/^ExecStart=://p' "$HOME"/.config/systemd/user/*.service)
env -i /bin/sh -c "exec $command" > /dev/null 2>&1 &`;

/** A real Node in a version manager's folder, with or without a global Nightshift. */
async function installNode(prefix, withNightshift) {
  cpSync(process.execPath, join(prefix, 'bin/node'));
  if (!withNightshift) return packageFile();
  const folder = join(prefix, 'lib/node_modules/nightshift');
  for (const name of ['package.json', 'dist', 'deploy'])
    cpSync(packageFile(name), join(folder, name), { recursive: true });
  await execa('ln', ['-s', realpathSync(packageFile('node_modules')), folder]);
  return folder;
}

async function installed(layout, global) {
  const [root, bin] = [tempDir(), tempDir()];
  const [old, next] = ['20.19.0', '22.1.0'].map((version) => join(root, layout.replace('V', version)));
  writeFiles(bin, { systemctl: `#!/bin/sh\n[ "$2" = enable ] || exit 0\n${RUN_UNIT}` });
  const env = newHome({ PATH: [join(old, 'bin'), bin, process.env.PATH].join(delimiter) });
  const cli = join(await installNode(old, global), 'dist/nightshift.js');
  await execa(join(old, 'bin/node'), [cli, 'service', 'install'], { env, extendEnv: false });
  const runsOn = (prefix) =>
    eventually(async () => {
      const { running, pids } = await serviceStatus(env);
      const exe = `/proc/${pids.worker}/exe`;
      return running && existsSync(exe) && readlinkSync(exe) === join(prefix, 'bin/node');
    });
  const logIn = () => execa('sh', ['-c', RUN_UNIT], { env, extendEnv: false });
  return { env, old, next, cli, runsOn, logIn };
}

describeOnLinux('after an upgrade of Node', () => {
  test.each([
    ['homebrew/Cellar/node/V_1', 'outside it'],
    ['.volta/tools/image/node/V', 'outside it'],
    ['.nvm/versions/node/vV', 'installed again'],
    ['Application Support/fnm/node-versions/vV/installation', 'removed with it'],
    ["it's $mise/installs/node/V", 'removed with it'],
  ])('in %s, with Nightshift %s, the unit starts the service', async (layout, nightshift) => {
    const { env, old, next, runsOn, logIn } = await installed(layout, nightshift !== 'outside it');
    await stopService(env);
    const folder = await installNode(next, nightshift === 'installed again');
    rmSync(old, { recursive: true });
    await logIn();
    await runsOn(next);
    const launch = await readLaunch(env);
    expect(launch.env.PATH.split(delimiter)[0]).toBe(join(next, 'bin'));
    expect(launch.worker.startsWith(folder)).toBe(nightshift === 'outside it');
  });

  test("a service that is running moves over, and launchd's command starts it after the next upgrade", async () => {
    const { env, old, next, runsOn } = await installed('.asdf/installs/nodejs/V', true);
    await installNode(next, false);
    rmSync(old, { recursive: true });
    await runsOn(next);

    const words = [];
    const parser = new SaxesParser();
    parser.on('text', (text) => text.trim() && words.push(text));
    parser.write(await unitText(unitFor(env, 'darwin'), env)).close();
    const [program, ...args] = words.slice(
      words.indexOf('ProgramArguments') + 1,
      words.indexOf('EnvironmentVariables'),
    );
    await stopService(env);
    const third = next.replace('22.1.0', '24.0.0');
    await installNode(third, false);
    rmSync(next, { recursive: true });
    const agent = execa(program, args, { env: { NIGHTSHIFT_HOME: env.NIGHTSHIFT_HOME }, extendEnv: false });
    await runsOn(third);
    await stopService(env);
    await agent;
  });
});

describeOnLinux('with Node left as it was', () => {
  test("an earlier release's unit is brought up to date as the service starts", async () => {
    const env = newHome();
    const { file } = unitFor(env);
    writeFiles('/', { [file]: '[Service]\nExecStart=:/usr/bin/env "/old/node" "/old/supervisor.js" --boot\n' });
    await execa(process.execPath, [packageFile('dist/nightshift.js'), 'service', 'start'], { env, extendEnv: false });
    await eventually(() => readFileSync(file, 'utf8').includes('start.sh'));
  });

  test('a Nightshift that was uninstalled stays away', async () => {
    const { env, cli } = await installed('.nvm/versions/node/vV', true);
    await stopService(env);
    rmSync(dirname(dirname(cli)), { recursive: true });
    const [, command] = /^ExecStart=:(.*)$/m.exec(readFileSync(unitFor(env).file, 'utf8'));
    expect(await execa('sh', ['-c', command], { reject: false })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('is gone'),
    });
  });
});
