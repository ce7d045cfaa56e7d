import type { Rule } from '../launch.js';
import { all } from './resolve.js';
import { words } from './text.js';

const LINUX = words(`
  /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /sys /nix /gnu /snap /run/current-system /run/opengl-driver
  /var/cache/fontconfig /var/lib/alternatives /var/lib/ca-certificates /var/lib/dpkg /var/lib/gems /var/lib/snapd/snap
  /opt/google/chrome /opt/microsoft/msedge`);

const MACOS = words(`
  /System /usr /bin /sbin /etc /nix /Applications /opt/homebrew /opt/local /opt/X11 /var/select /var/db/timezone
  /var/db/dyld /var/db/mds /var/db/xcode_select_link /Library/Apple /Library/Developer /Library/Filesystems
  /Library/Fonts /Library/Frameworks /Library/Java /Library/Perl /Library/Preferences /Library/Python /Library/Ruby
  /Library/TeX`);

/** Where an administrator puts the agents' rules. */
const MANAGED = ['/Library/Application Support/ClaudeCode', '/Library/Managed Preferences'];

/** What people and their servers keep inside the system's folders. The first is macOS's other way to every home. */
const USER_DATA = words('/System/Volumes/Data /usr/local/src /usr/local/var /opt/homebrew/var /opt/local/var');

/** What only root could read anyway. */
const ROOTS_OWN = words('/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private');

/** The operating system and the programs installed with it. */
export function systemRules(): Rule[] {
  return [
    ...(process.platform === 'darwin'
      ? all('read', [...MACOS, ...MANAGED])
      : [...all('read', LINUX), ...all('scratch', ['/tmp', '/var/tmp'])]),
    ...all('hide', [...USER_DATA, ...(process.getuid?.() === 0 ? ROOTS_OWN : [])]),
  ];
}
