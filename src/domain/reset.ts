/** The header in which an activity is told the run that asked for it. */
export const RUN_HEADER = 'nightshift-run';

export const RESET_REFUSED = "Reset is not supported, since it cannot rewind the agents' work.";
