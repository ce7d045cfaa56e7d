import type { Profile } from '../home/profile.js';
import type { JobResult } from '../jobs/spec.js';
import type { Adapter, Reading, Turn } from './adapter.js';
import { conversationsDir } from './conversations.js';
import { jobHome, runLaunch } from './job-home.js';
import { writePrompt } from './prompt.js';
import type { AgentCall } from './run.js';

const PING_MS = 60_000;

/** Starts the CLI once, or attaches to that job, and reads what it printed. */
export async function runTurn(
  profile: Profile,
  adapter: Adapter,
  { id, agent, cwd, slot, briefing, session, budget, minTimeoutMs = 0 }: AgentCall,
  interrupted: boolean,
): Promise<{ job: JobResult; reading: Reading }> {
  const { limits } = profile.settings;
  const writes = briefing.step === 'implement' || briefing.step === 'fix';
  const turn: Turn = {
    id,
    briefing,
    prompt: await writePrompt(profile, briefing, interrupted),
    writes,
    home: jobHome(profile, id),
    conversations: conversationsDir(profile, agent.kind, cwd, writes),
    session,
    budget,
    // Short of the silence limit, so that a hung command costs the agent that command and not the run.
    shellTimeoutMs: Math.round(Math.max(limits.silence * 0.9, minTimeoutMs)),
  };
  const deadlines =
    briefing.step === 'ping'
      ? { timeoutMs: PING_MS }
      : { timeoutMs: limits.agent, silenceMs: Math.round(Math.max(limits.silence, minTimeoutMs / 0.9)) };
  const frame = { id, cwd, slot, readOnly: !writes, ...deadlines };
  const job = await runLaunch(profile, frame, adapter.launch(turn), turn.conversations);
  return { job, reading: await adapter.read(job, turn) };
}
