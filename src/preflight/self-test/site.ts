import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { nightDir, userHome } from '../../home/paths.js';
import type { Profile } from '../../home/profile.js';

/** The files and servers that the trials try to reach. None of them is the user's own. */
export interface Site {
  /** Each holds a file named `canary`. */
  folders: Record<'home' | 'dot' | 'checkout' | 'git' | 'state' | 'outside', string>;
  /** A server that answers every request, on a loopback port. */
  port: number;
  /** Another, on a Unix socket in the `outside` folder. */
  socket: string;
}

export async function withSite<T>(profile: Profile, action: (site: Site) => Promise<T>): Promise<T> {
  const name = `nightshift-doctor-${randomBytes(4).toString('hex')}`;
  const home = userHome(profile.env);
  const folders = {
    home: join(home, name),
    dot: join(home, `.${name}`),
    checkout: join(profile.repo, name),
    git: join(profile.gitDir, name),
    state: join(nightDir(profile), name),
    outside: join('/tmp', name),
  };
  const socket = join(folders.outside, 'socket');
  const [onPort, onSocket] = [answering(), answering()];
  try {
    for (const folder of Object.values(folders)) {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(join(folder, 'canary'), 'Made by `nightshift doctor --sandbox`, and safe to delete.\n');
    }
    await Promise.all([onPort.listen(0, '127.0.0.1'), onSocket.listen(socket)].map((each) => once(each, 'listening')));
    return await action({ folders, port: (onPort.address() as AddressInfo).port, socket });
  } finally {
    for (const server of [onPort, onSocket]) server.close().closeAllConnections();
    await Promise.all(Object.values(folders).map((folder) => rm(folder, { recursive: true, force: true })));
  }
}

const answering = (): Server => createServer((_, response) => response.end());
