import type { Violation } from './evidence.js';
import type { NightRecord, TaskRecord } from './record.js';

/** In a leave, this word stands for manifests' dependency sections and their lockfiles. All else is a glob. */
export const DEPENDENCIES = 'dependencies';

/** What the user lets this one task change although the boundary covers it. */
export const leaveOf = ({
  mayChange = [],
  leaveGiven = [],
}: Pick<TaskRecord, 'mayChange' | 'leaveGiven'>): string[] => [...new Set([...mayChange, ...leaveGiven])];

export const pathsIn = (leave: string[]): string[] => leave.filter((entry) => entry !== DEPENDENCIES);

const MAX_ASKED = 10;

/** The least leave that lifts these violations. Nothing if no leave does, or if that would be too much to read. */
export function leaveToLift(violations: Violation[]): string[] | undefined {
  const guarded = violations.filter(({ kind }) => kind === 'protected');
  return askable(guarded.map(({ path, onlyDependencies }) => (onlyDependencies ? DEPENDENCIES : globFor(path))));
}

const INSTALLS = /\b(npm|pnpm|yarn|bun|uv|poetry|pip3?|cargo|go|bundle) (i|install|add|get|up|update|upgrade|remove)\b/;

/**
 * The leave that an agent asks the user for. It may name only files and folders, so that the user sees what they give.
 * Where it names nothing, a package manager's command in its words stands for dependencies.
 */
export function leaveAskedFor(named: string[] | undefined, words: string): string[] | undefined {
  if (!named?.length) return INSTALLS.test(words) ? [DEPENDENCIES] : undefined;
  return askable(named.map((path) => (path === DEPENDENCIES ? path : globFor(path.trim().replace(/^\.?\//, '')))));
}

const globFor = (path: string): string =>
  path === DEPENDENCIES ? `./${path}` : path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');

function askable(entries: string[]): string[] | undefined {
  const leave = [...new Set(entries)];
  const isBeyondLeave = (entry: string): boolean => /^[./]*$|(^|\/)nightshift\.yaml$|\p{C}/iu.test(entry);
  return leave.length > 0 && leave.length <= MAX_ASKED && !leave.some(isBeyondLeave) ? leave : undefined;
}

/** Ends what a blocker needs. */
export const offerOf = (leave: string[]): string => `If you accept, this task alone may change: ${leave.join(', ')}.`;

/** The blockers that the user's leave would lift, each with that leave. */
export const leaveRequests = ({ blockers }: NightRecord): { id: string; task: number; leave: string[] }[] =>
  blockers.flatMap(({ id, task, acceptable, lifted }) =>
    acceptable?.leave && !lifted ? { id, task, leave: acceptable.leave } : [],
  );
