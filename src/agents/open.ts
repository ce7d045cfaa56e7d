import type { Agent } from '../domain/settings.js';
import type { Profile } from '../home/profile.js';
import type { Adapter } from './adapter.js';
import { openClaude } from './claude.js';
import { openCodex } from './codex.js';
import { openCommand } from './command.js';
import { openPi } from './pi.js';

const BUILT_IN = { claude: openClaude, codex: openCodex, pi: openPi };

export const openAdapter = async (profile: Profile, agent: Agent): Promise<Adapter> =>
  agent.kind === 'command' ? openCommand(agent) : BUILT_IN[agent.kind](profile, agent);

/** Whether an agent's runs are paid for one by one. One that cannot run costs nothing. */
export const isBilled = (profile: Profile, agent: Agent): Promise<boolean> =>
  openAdapter(profile, agent).then(
    ({ billed }) => billed,
    () => false,
  );
