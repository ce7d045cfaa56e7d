import { openNights } from '../home/open-nights.js';
import type { NightPlace } from '../home/paths.js';

/** For a command that runs jobs outside any night, such as `doctor`: the repository's open nights. None for a night. */
export async function hostsOf({ home, repoId, nightId }: NightPlace): Promise<NightPlace[]> {
  const open = (await openNights(home)).filter((night) => night.repoId === repoId);
  return open.some((night) => night.nightId === nightId) ? [] : open;
}
