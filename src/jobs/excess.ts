import { showSize } from '../domain/size.js';
import type { Excess } from './stored.js';

/** Completes "`npm test` …" for a job that passed a bound. */
export function describeExcess({ bound, limit }: Excess): string {
  const deed = {
    memory: `using over ${showSize(limit)} of memory`,
    processes: `running over ${limit} processes, or too many threads`,
    disk: `taking over ${showSize(limit)} of disk, which cost it its large new files`,
    output: `printing over ${showSize(limit)} of output`,
  }[bound];
  return `was ended by \`limits.${bound}\` for ${deed} (raise that setting to allow more)`;
}
