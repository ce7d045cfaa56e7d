import type { TaskRecord } from './record.js';

/** In a leave, this word stands for manifests' dependency sections and their lockfiles. All else is a glob. */
export const DEPENDENCIES = 'dependencies';

/** What the user lets this one task change although the boundary covers it. */
export const leaveOf = ({
  mayChange = [],
  leaveGiven = [],
}: Pick<TaskRecord, 'mayChange' | 'leaveGiven'>): string[] => [...new Set([...mayChange, ...leaveGiven])];

export const pathsIn = (leave: string[]): string[] => leave.filter((entry) => entry !== DEPENDENCIES);
