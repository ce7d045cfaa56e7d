// Some tools write to the home folder under a name that is new in each run, which no setting can allow. A check that
// uses one gets a home that is thrown away.

export const OWN_HOME = 'export HOME="$TMPDIR"; ';

export const withOwnHome = (command: string): string => OWN_HOME + command;

export const hasOwnHome = (command: string): boolean => command.startsWith(OWN_HOME);
