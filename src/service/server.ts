import type { Env } from '../home/paths.js';
import { databaseFile, pinnedProgram } from './database.js';
import { loopback, type Ports } from './ports.js';
import { UI_CODEC_PATH } from './web.js';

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

export function serverCommand(env: Env, { grpc, innerUi, http, metrics }: Ports, encrypted: boolean): string[] {
  return [
    ...[pinnedProgram(env), 'server', 'start-dev', '--ip', loopback, '--db-filename', databaseFile(env)],
    ...['--port', grpc, '--ui-port', innerUi, '--http-port', http, '--metrics-port', metrics].map(String),
    ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
    ...(encrypted ? ['--ui-codec-endpoint', UI_CODEC_PATH] : []),
    ...serverFlags(),
  ];
}

export const serverFlags = (): string[] =>
  Object.entries(dynamicConfig).flatMap(([key, value]) => [
    '--dynamic-config-value',
    `${key}=${JSON.stringify(value)}`,
  ]);
