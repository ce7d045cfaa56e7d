import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { realpathSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Denial } from '../../domain/briefing.js';
import { jobFiles, tempFiles } from '../folder.js';
import type { Command, Confinement, Launch } from '../launch.js';
import { lazyProxy, proxyEnv, registryPorts } from './bridges.js';
import { type Seatbelt, seatbeltProfile } from './seatbelt.js';

/** The job under Seatbelt. */
export async function confineOnMac(launch: Launch, confinement: Confinement, denials: Denial[]): Promise<Command> {
  const { argv, env, temp } = launch;
  // Any local process can reach this port, so it takes a password.
  const password = randomBytes(16).toString('hex');
  const proxy = lazyProxy(confinement.network, denials, password);
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;
  const userTemp = execFileSync('/usr/bin/getconf', ['DARWIN_USER_TEMP_DIR'], { encoding: 'utf8' }).trim();
  const file = join(temp, 'profile.sb');
  writeFileSync(file, seatbeltProfile(seatbeltFor(launch, confinement, port, realpathSync(userTemp))));
  return {
    // The shell gives a missing program the status that it has on Linux.
    argv: ['/usr/bin/sandbox-exec', '-f', file, '/bin/sh', '-c', 'exec "$@"', 'sh', ...argv],
    env: {
      // Codex reads its roots from there, in place of asking trustd.
      SSL_CERT_FILE: '/etc/ssl/cert.pem',
      // Seatbelt does not take Java's IPv4-mapped addresses for localhost, and Java does not go by TMPDIR.
      JAVA_TOOL_OPTIONS: `-Djava.net.preferIPv4Stack=true -Djava.io.tmpdir=${tempFiles(temp).tmp}`,
      ...proxyEnv(`job:${password}@127.0.0.1:${port}`),
      // Only the proxy can tell a registry's downloads from its uploads.
      ...(registryPorts(confinement.network).length > 0 && { NO_PROXY: '', no_proxy: '' }),
      ...env,
    },
  };
}

export const seatbeltFor = (
  { kind, cwd, folder, temp }: Launch,
  { rules, network, listen, closedPorts }: Confinement,
  proxyPort: number,
  userTemp: string,
): Seatbelt => ({
  rules,
  cwd: realpathSync(cwd),
  tmp: tempFiles(temp).tmp,
  streams: [jobFiles(realpathSync(folder)).stdin, join(temp, 'stdout'), join(temp, 'stderr')],
  userTemp,
  ports: [proxyPort, ...network.ports],
  listen,
  closedPorts: [...closedPorts, ...registryPorts(network)],
  trust: kind === 'setup',
});
