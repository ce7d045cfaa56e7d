import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Denial } from '../../domain/briefing.js';
import { tempFiles } from '../folder.js';
import type { Command, Confinement, Launch, Rule } from '../launch.js';
import { holdPlaceholders } from '../temp.js';
import { forwardTo, lazyProxy, proxyEnv } from './bridges.js';

// Joins each port to its socket, waits until all listen, and becomes the job. `$3` is left unquoted: it is a list.
const INIT = `for port in $3; do
  (trap '' PIPE; "$1" -d -d -t 600 "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512" \\
    "UNIX-CONNECT:$2/$port" 2>&1 >/dev/null </dev/null &) |
  while read -r line; do case $line in *listening*) break;; *' E '*) echo "$line" >&2;; esac; done
done
shift 3; exec "$@"`;

const ISOLATION = ['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--cap-drop', 'ALL'];

/** The job inside bubblewrap. Its network namespace reaches out only through sockets that the runner serves. */
export async function confineOnLinux(
  { argv, env, cwd, temp }: Launch,
  { rules, network }: Confinement,
  { bwrap, socat }: NonNullable<Confinement['tools']>,
  denials: Denial[],
): Promise<Command> {
  const { bridges, empty } = tempFiles(temp);
  let proxyPort = 3128;
  while (network.ports.includes(proxyPort)) proxyPort++;
  const ports = [proxyPort, ...network.ports];
  for (const port of ports) {
    const server = port === proxyPort ? lazyProxy(network, denials) : forwardTo(port, network, denials);
    await once(server.listen(join(bridges, String(port))), 'listening');
  }

  writeFileSync(empty, '');
  holdPlaceholders(
    temp,
    rules.filter(({ mode }) => mode === 'lock').map(({ path }) => path),
  );
  // Last, since mount points are made inside them: a write to a hidden folder must fail, not vanish.
  const seals = rules.filter(({ mode, path }) => (mode === 'hide' || mode === 'empty') && isFolder(path));
  return {
    argv: [
      ...[bwrap, ...ISOLATION, '--new-session', '--die-with-parent'],
      ...['--dev', '/dev', '--proc', '/proc'],
      ...rules.flatMap((rule) => mount(rule, empty)),
      ...[...seals.map(({ path }) => path), '/'].flatMap((path) => ['--remount-ro', path]),
      ...['--chdir', cwd, '--', '/bin/sh', '-c', INIT, 'sh', socat, bridges, ports.join(' '), ...argv],
    ],
    env: { ...proxyEnv(`127.0.0.1:${proxyPort}`), ...env },
  };
}

function mount(rule: Rule, empty: string): string[] {
  const { path } = rule;
  switch (rule.mode) {
    case 'read':
      return ['--ro-bind-try', path, path];
    case 'lock':
      return ['--ro-bind', path, path];
    case 'write':
      return ['--bind-try', path, path];
    case 'link':
      return ['--symlink', rule.target, path];
    case 'replace':
      return ['--ro-bind', rule.target, path];
    case 'swap':
      return ['--bind', rule.target, path];
    default:
      if (isFolder(path)) return ['--tmpfs', path];
      return statSync(path, { throwIfNoEntry: false }) ? ['--ro-bind', empty, path] : [];
  }
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
