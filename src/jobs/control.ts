import { connect, type Socket } from 'node:net';
import { tempFiles } from './folder.js';
import type { Claim } from './stored.js';

/**
 * A connection to a job's runner, if it lives. The runner hangs up once the result is written, and ends the job on
 * any byte. No process id is stored, so none can be mistaken for another's after a reboot.
 */
export function reachRunner({ temp }: Claim): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(tempFiles(temp).control, () => resolve(socket.resume()));
    socket.on('error', (error: NodeJS.ErrnoException) =>
      ['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(error.code ?? '') ? resolve(undefined) : reject(error),
    );
  });
}

export const hangUp = (socket: Socket | undefined): Promise<unknown> =>
  new Promise((resolve) => (socket && !socket.closed ? socket.once('close', resolve) : resolve(undefined)));
