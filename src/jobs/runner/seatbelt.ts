import { foldersAbove, isClosed, type Rule } from '../launch.js';
import { lookAt } from '../policy/resolve.js';
import { words } from '../policy/text.js';

export interface Seatbelt {
  /** Shallowest first, since of the rules that match a path the last one wins. */
  rules: Rule[];
  cwd: string;
  /** The job's temp folder, where it may make Unix sockets. */
  tmp: string;
  /** The files behind its standard input and output. Node aborts if it cannot ask for their status. */
  streams: string[];
  /** The real path of `getconf DARWIN_USER_TEMP_DIR`. */
  userTemp: string;
  /** Ports of localhost that it may connect to. */
  ports: number[];
  /** It may listen, and so connect to any port of localhost but the `closedPorts`. */
  listen: boolean;
  closedPorts: number[];
  /** It may ask macOS to verify certificates. */
  trust: boolean;
}

const READ = 'file-read* file-test-existence process-exec';
const STAT = 'file-read-metadata file-test-existence';
// As on Linux, what is closed is not there. Yarn, git and others stop at a settings file that gives EPERM.
const ABSENT = '(with errno ENOENT)';

const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
  'com.apple.PowerManagement.control',
  'com.apple.fonts',
  'com.apple.FontObjectsServer',
  // The Security framework needs it to start. A keychain also needs its file, which is closed.
  'com.apple.SecurityServer',
  // Codex exits if it cannot read its managed preferences.
  'com.apple.cfprefsd.daemon',
  'com.apple.cfprefsd.agent',
  // Rust's HTTP clients ask it for the system's proxy, and older ones panic without it.
  'com.apple.SystemConfiguration.configd',
];

/** trustd fetches the addresses that a certificate names, which is a way around the proxy. */
const TRUST_SERVICES = ['com.apple.trustd', 'com.apple.trustd.agent'];

/** Other applications keep tokens among their preferences. */
const PREFERENCES = [
  'kCFPreferencesAnyApplication',
  'com.openai.codex',
  'com.anthropic.claudecode',
  'com.apple.dt.Xcode',
  'com.apple.security',
];

// Not all of `kern.`: kern.procargs2 gives the environment of the user's other processes.
const SYSCTL_PREFIXES = words(`
  hw. machdep. vm. sysctl. net.routetable. security.mac.lockdown_mode_state kern.argmax kern.boot kern.hostname
  kern.ipc. kern.max kern.ngroups kern.os kern.proc. kern.secure_kernel kern.sysv. kern.tcsm_ kern.usrstack
  kern.version kern.willshutdown`);

const DEVICES = ['null', 'zero', 'random', 'urandom', 'tty', 'ptmx', 'dtracehelper', 'autofs_nowait'];

/** The text of a job's profile for `sandbox-exec`. What it does not allow is denied. */
export const seatbeltProfile = (job: Seatbelt): string =>
  [
    '(version 1)',
    '(deny default)',
    ...processes(job),
    ...files(job),
    ...devices(job),
    ...tempFiles(job),
    ...network(job),
  ].join('\n');

const processes = ({ trust }: Seatbelt): string[] => [
  '(allow process-fork)',
  '(allow process-info* (target same-sandbox))',
  '(allow signal (target same-sandbox))',
  '(allow mach-priv-task-port (target same-sandbox))',
  '(allow ipc-posix-shm)',
  '(allow ipc-posix-sem)',
  '(allow iokit-get-properties)',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  '(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))',
  `(allow sysctl-read ${each('sysctl-name-prefix', SYSCTL_PREFIXES)})`,
  '(allow sysctl-write (sysctl-name "kern.tcsm_enable"))',
  `(allow mach-lookup ${each('global-name', [...SERVICES, ...(trust ? TRUST_SERVICES : [])])})`,
  '(allow mach-lookup (local-name "com.apple.cfprefsd.agent"))',
  `(allow user-preference-read ${each('preference-domain', PREFERENCES)})`,
];

function files({ rules, cwd, streams, userTemp }: Seatbelt): string[] {
  const paths = (wanted: (mode: Rule['mode']) => boolean): string[] =>
    rules.filter(({ mode }) => wanted(mode)).map(({ path }) => path);
  const writableFolders = paths((mode) => mode === 'write').filter((path) => !lookAt(path)?.isFile());
  const reached = [...paths((mode) => mode !== 'hide'), ...streams, userTemp];
  return [
    `(deny ${READ} ${ABSENT})`,
    ...rules.flatMap(fileRule),
    // A path is resolved one folder at a time.
    `(allow ${STAT} ${each('literal', [...reached, ...reached.flatMap(foldersAbove)])})`,
    // The loader lists the root, and Bun and esbuild every folder above the project.
    `(allow file-read-data ${each('literal', foldersAbove(cwd))})`,
    // Rules go by name, so what they guard must not be moved from under them, nor swapped for a link.
    `(deny file-write-unlink ${each('literal', [...writableFolders, ...paths(() => true).flatMap(foldersAbove)])})`,
  ];
}

function fileRule({ mode, path }: Rule): string[] {
  if (mode === 'link') return [];
  const place = each('subpath', [path]);
  return [
    isClosed(mode) ? `(deny ${READ} ${place} ${ABSENT})` : `(allow ${READ} ${place})`,
    `(${mode === 'write' ? 'allow' : 'deny'} file-write* ${place})`,
  ];
}

function devices({ streams }: Seatbelt): string[] {
  const use = 'file-read* file-test-existence file-write-data file-ioctl';
  const named = [...DEVICES, 'stdin', 'stdout', 'stderr'].map((name) => `/dev/${name}`);
  return [
    `(allow ${STAT} (subpath "/dev"))`,
    `(allow ${use} ${each('literal', [...named, ...streams])} (subpath "/dev/fd"))`,
    // Only the terminals that the job opens itself, and not the user's.
    '(allow pseudo-tty)',
    `(allow ${use} (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))`,
  ];
}

/** Two of Apple's programs ignore TMPDIR. Their folders cannot be listed, so a job finds only the names that it made. */
function tempFiles({ userTemp }: Seatbelt): string[] {
  const random = (length: number): string => '[A-Za-z0-9]'.repeat(length);
  const byMktemp = [8, 10].map((length) => `(regex #"/T/[^/.]+\\.${random(length)}(/|$)")`).join(' ');
  return [
    `(allow ${READ} file-write* (require-all ${each('subpath', [userTemp])} (require-any ${byMktemp})))`,
    // bash 3.2 keeps a here-document in the first folder that it may write to, and last of all in the current one.
    `(allow ${STAT} file-write-data (literal "/private/var/tmp"))`,
    `(allow ${READ} file-write* (regex #"^/private/var/tmp/sh-(thd|np)[-.][^/]+$"))`,
  ];
}

function network({ tmp, ports, listen, closedPorts }: Seatbelt): string[] {
  const remote = (port: number | '*'): string => `(remote ip "localhost:${port}")`;
  // Rules on addresses do not override each other as those on files do, so the exceptions are part of the one rule.
  const anyOther = [remote('*'), ...closedPorts.map((port) => `(require-not ${remote(port)})`)].join(' ');
  const own = `unix-socket ${each('subpath', [tmp])}`;
  return [
    '(allow system-socket (socket-domain AF_UNIX))',
    `(allow network-bind network-inbound (local ${own}))`,
    `(allow network-outbound (remote ${own}))`,
    ...ports.filter((port) => !closedPorts.includes(port)).map((port) => `(allow network-outbound ${remote(port)})`),
    // Java binds ::ffff:127.0.0.1, which "localhost" does not match.
    ...(listen ? ['(allow network-bind network-inbound (local ip "*:*"))'] : []),
    ...(listen ? [`(allow network-outbound (require-all ${anyOther}))`] : []),
  ];
}

const each = (filter: string, values: string[]): string =>
  [...new Set(values)].map((value) => `(${filter} "${value.replace(/["\\]/g, '\\$&')}")`).join(' ');
