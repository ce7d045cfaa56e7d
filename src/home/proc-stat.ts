/** The fields of a `/proc/PID/stat` after the process's name, which may hold anything. The first is its state. */
export const fieldsOfStat = (stat: string): string[] => stat.slice(stat.lastIndexOf(')') + 2).split(' ');
