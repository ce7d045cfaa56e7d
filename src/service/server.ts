import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import type { Env } from '../home/paths.js';
import { databaseFile, pinnedProgram } from './database.js';

export const loopback = '127.0.0.1';

const dynamicConfig = {
  // The defaults make each activity and child workflow several times slower.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  // A step goes straight to the worker that asked for it.
  'system.enableActivityEagerExecution': true,
  // Otherwise every timer takes at least a second.
  'history.timerProcessorMaxTimeShift': '10ms',
  // Otherwise every finished task stays in memory for an hour.
  'history.hostLevelCacheMaxSize': 256,
  // Less work at rest. The scanners tidy what failed writes leave behind, which here is next to nothing.
  'worker.taskQueueScannerEnabled': false,
  'worker.historyScannerEnabled': false,
  'system.namespaceCacheRefreshInterval': '5s',
  // Otherwise any web page could send a signal through the HTTP API.
  'frontend.httpAllowedHosts': ['none.invalid'],
  'frontend.enableServerVersionCheck': false,
};

export function serverCommand(env: Env, [grpc, ui, http, metrics]: number[]): string[] {
  return [
    ...[pinnedProgram(env), 'server', 'start-dev', '--ip', loopback, '--db-filename', databaseFile(env)],
    ...['--port', grpc, '--ui-port', ui, '--http-port', http, '--metrics-port', metrics].map(String),
    ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
    ...serverFlags(),
  ];
}

export const serverFlags = (): string[] =>
  Object.entries(dynamicConfig).flatMap(([key, value]) => [
    '--dynamic-config-value',
    `${key}=${JSON.stringify(value)}`,
  ]);

/** Keeps each earlier port that is still free, so the links in old logs go on working. */
export async function choosePorts(earlier: number[]): Promise<number[]> {
  const ports: number[] = [];
  while (ports.length < 4) {
    let port = earlier[ports.length];
    // Below the range that the system hands to outgoing connections, which could take one between restarts.
    while (port === undefined || ports.includes(port) || !(await isFree(port))) port = randomInt(20_000, 32_000);
    ports.push(port);
  }
  return ports;
}

const isFree = (port: number): Promise<boolean> =>
  new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    server.listen(port, loopback, () => server.close(() => resolve(true)));
  });
