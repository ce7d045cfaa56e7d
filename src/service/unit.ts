import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../home/digest.js';
import { type Env, homeDir, packageFile, userHome } from '../home/paths.js';
import { startScript } from './start-script.js';

type Command = [string, ...string[]];

/** How one system's service manager is told to start a home's supervisor at login. */
export interface Unit {
  file: string;
  template: string;
  escape(value: string): string;
  enable: Command[];
  disable: Command[];
}

export function unitFor(env: Env, platform: NodeJS.Platform = process.platform): Unit {
  const name = unitName(homeDir(env));
  if (platform === 'darwin') {
    const file = join(userHome(env), 'Library', 'LaunchAgents', `${name}.plist`);
    const domain = `gui/${process.getuid?.()}`;
    return {
      file,
      template: 'nightshift.plist',
      escape: (value) => value.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`),
      enable: [['launchctl', 'bootstrap', domain, file]],
      disable: [['launchctl', 'bootout', `${domain}/${name}`]],
    };
  }
  return {
    file: join(env.XDG_CONFIG_HOME || join(userHome(env), '.config'), 'systemd', 'user', `${name}.service`),
    template: 'nightshift.service',
    escape: (value) => JSON.stringify(value).slice(1, -1).replaceAll('%', '%%'),
    enable: [
      ['systemctl', '--user', 'daemon-reload'],
      ['systemctl', '--user', 'enable', '--now', `${name}.service`],
    ],
    disable: [['systemctl', '--user', 'disable', `${name}.service`]],
  };
}

/** Names neither Node nor Nightshift, which upgrades move: the script in the home finds them. */
export async function unitText(unit: Unit, env: Env): Promise<string> {
  const values: Record<string, string> = { script: startScript(env), home: homeDir(env), name: unitName(homeDir(env)) };
  const template = await readFile(packageFile('deploy', unit.template), 'utf8');
  return template.replace(/\{\{(\w+)}}/g, (_, key: string) => unit.escape(values[key] ?? ''));
}

const unitName = (home: string): string => `nightshift-${digest(home).slice(0, 8)}`;
