import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { Denial } from '../../domain/briefing.js';
import { tempFiles } from '../folder.js';
import type { Command, Confinement, Launch, Rule } from '../launch.js';
import { lazyProxy } from './bridges.js';
import { quote, wrapCommandWithSandboxMacOS } from './sandbox-runtime.js';

/** The job under Seatbelt, with the profile that sandbox-runtime writes from our rules. */
export async function confineOnMac(
  { argv, env, temp }: Launch,
  { rules, network, listen }: Confinement,
  denials: Denial[],
): Promise<Command> {
  // Any local process can reach this port, so it takes a password.
  const password = randomBytes(16).toString('hex');
  const proxy = lazyProxy(network, denials, password);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const paths = (...modes: Rule['mode'][]): string[] =>
    rules.filter(({ mode }) => modes.includes(mode)).map(({ path }) => path);
  const { tmp } = tempFiles(temp);
  const direct = listen ? 'localhost,127.0.0.1,::1' : '';
  // The library looks for its shell on our own PATH.
  process.env.PATH = '/usr/bin:/bin';
  const command = wrapCommandWithSandboxMacOS({
    command: `exec ${quote(['/usr/bin/env', `TMPDIR=${tmp}`, `NO_PROXY=${direct}`, `no_proxy=${direct}`, ...argv])}`,
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    httpProxyPort: (proxy.address() as AddressInfo).port,
    proxyAuthToken: password,
    allowLocalBinding: listen,
    allowUnixSockets: [tmp],
    readConfig: {
      denyOnly: paths('hide').map(asPattern),
      allowWithinDeny: paths('read', 'write', 'lock', 'link', 'replace'),
    },
    writeConfig: {
      allowOnly: ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper', ...paths('write')],
      denyWithinAllow: paths('lock'),
    },
  });
  return { argv: ['/bin/sh', '-c', `exec /usr/bin/${command}`], env: { SSL_CERT_FILE: '/etc/ssl/cert.pem', ...env } };
}

/** The library lets an allowed path show through a denied pattern, but not through a nested literal. */
const asPattern = (path: string): string => path.replace(/\w(?=\W*$)/, '[$&]');
