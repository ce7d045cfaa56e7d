import type { Profile } from '../../home/profile.js';
import type { JobSpec } from '../../jobs/spec.js';
import type { Excess } from '../../jobs/stored.js';

/** One job, which exits with 0 if what its title says holds on this machine. */
export interface Trial {
  title: string;
  /** For `sh -e`, in an empty folder. The first line that a tool's trial prints is the tool's version. */
  script: string;
  job?: Partial<Pick<JobSpec, 'kind' | 'readOnly'>>;
  /** It holds if the job is ended at this bound instead. */
  exceeds?: Excess['bound'];
  /** The user's profile, with the settings that the trial is about. */
  adjust?: (profile: Profile) => Profile;
}

/** A trial that holds if the command fails. */
export const refused = (title: string, command: string, more: Partial<Trial> = {}): Trial => ({
  title,
  script: `if (${command}) >/dev/null 2>&1; then echo 'The job could.'; exit 1; fi`,
  ...more,
});
