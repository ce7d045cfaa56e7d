import type { Denial } from '../domain/briefing.js';
import type { Excess } from './stored.js';

/** What a job may reach beyond the default policy. Paths are absolute. */
export interface Access {
  read?: string[];
  write?: string[];
  denyWrite?: string[];
  hide?: string[];
  network?: string[];
}

export interface JobSpec {
  /** Unique within its night, of `[\w.-]`. A task's jobs all start with `t<number>.`; sub-jobs extend their parent's id. */
  id: string;
  /** Each kind has its own caches, so that nothing an agent wrote reaches the gate. Only `setup` sees registry credentials. */
  kind: 'agent' | 'setup' | 'check';
  argv: string[];
  /** The worktree or checkout. It is writable unless `readOnly`; its `.git` never is. */
  cwd: string;
  readOnly?: boolean;
  stdin?: string;
  /** Small files that the job may read, by name. `{{files}}` in `argv` stands for their folder. */
  files?: Record<string, string>;
  /** Added to the allow-listed environment. */
  env?: Record<string, string>;
  /** Becomes NIGHTSHIFT_SLOT, so that parallel tasks can each have their own database. Default 0. */
  slot?: number;
  access?: Access;
  /** A copy of setup's caches, which the job may add to. */
  caches?: string;
  /** A gate checkout's own folder for what Go, Maven and Gradle keep between its commands. */
  buildCaches?: string;
  /** Standard error goes to the same file as standard output. */
  mergeOutput?: boolean;
  timeoutMs: number;
  silenceMs?: number;
  /** A regular expression. Once the last line of standard output matches, a job that lingers is ended as `answered`. */
  lastLine?: string;
}

export interface JobResult {
  /** `killed` is by `endJobs`; `lost` is a job that vanished with no result, as in a reboot. */
  end: 'exited' | 'answered' | 'timeout' | 'silent' | 'exceeded' | 'killed' | 'lost';
  /** Set only for `exceeded`. */
  excess?: Excess;
  /** Set only for `exited`. 127 is a program that was not found; a death by signal is 128 + its number. */
  exitCode?: number;
  ms: number;
  /** Its processor time, short of its last moments. Absent on macOS, and for a very short job. */
  cpuMs?: number;
  /** Paths of the whole output. */
  stdout: string;
  stderr: string;
  /** What the sandbox refused. */
  denials: Denial[];
}
