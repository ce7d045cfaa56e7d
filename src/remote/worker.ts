import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { Client, Connection } from '@temporalio/client';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { Nights } from '../activities/nights.js';
import { sendMessage } from '../activities/workflows.js';
import type { StartOptions } from '../client/start.js';
import { digest } from '../domain/names.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import { WORKFLOW_VERSION } from '../domain/task.js';
import { refusalOf } from '../domain/verdict.js';
import { belongingOf } from '../git/team.js';
import { namesIn } from '../home/inside.js';
import { type NightRequest, openProfile } from '../home/open.js';
import { type NightPlace, nightDir, repoIdOf } from '../home/paths.js';
import { profileFile } from '../home/profile.js';
import { withJobsUntilInterrupt } from '../jobs/clear-up.js';
import { runPreflight } from '../preflight/run.js';
import { checkExternal } from '../service/connect.js';
import { credentials, externalServer } from '../service/external.js';
import { memoSchema } from '../service/open-night.js';
import { endJobsOfLostTasks, type Guest, leaveIfOver, openSession, relayEvents } from './session.js';

const POLL_MS = 1000;
const REJOIN_MS = 15_000;

/** Runs preflight on this machine, and connects to the server that the shell names. */
export async function openRemoteWorker(
  request: NightRequest,
  { progress = () => {}, onPreflight }: StartOptions,
): Promise<RemoteWorker> {
  const profile = await openProfile(request);
  const external = await externalServer(profile.env);
  if (!external)
    throw new Refusal('A worker joins a Temporal server, and none is named.', 'Set TEMPORAL_ADDRESS, as for `start`.');
  await checkExternal(external);
  const { verdicts, opening } = await withJobsUntilInterrupt(profile, () =>
    runPreflight(profile, progress, { always: true }),
  );
  await rm(nightDir(profile), { recursive: true, force: true });
  onPreflight?.(verdicts);
  if (!opening) throw refusalOf(verdicts);
  if (!opening.origin.push)
    throw new Refusal('Commits pass between workers through origin, and this clone cannot push.', 'Give it access.');

  const { address, namespace } = external;
  const queue = `guest-${digest(`${hostname()} ${profile.home} ${profile.repo}`).slice(0, 10)}`;
  const connection = { address, ...(await credentials(external)) };
  const client = new Client({ connection: await Connection.connect(connection), namespace, identity: queue });
  const { team } = await belongingOf(profile);
  return new RemoteWorker({ request, profile, opening, client, queue, team, say: progress }, connection);
}

/** Finds the nights that a guest may work for, joins them, and leaves them when they end. */
export class RemoteWorker {
  readonly connection: NativeConnectionOptions;
  readonly client: Client;
  readonly queue: string;
  readonly nights: Nights;
  readonly #guest: Guest;
  readonly #repoId: string;
  /** By workflow id: when the night is to be told again that we are here. */
  readonly #rejoinAt = new Map<string, number>();
  readonly #said = new Set<string>();

  constructor(guest: Guest, connection: NativeConnectionOptions) {
    this.connection = connection;
    this.client = guest.client;
    this.queue = guest.queue;
    this.#guest = guest;
    this.#repoId = repoIdOf(guest.profile.repo, 'guest');
    this.nights = new Nights(guest.profile.home, async (night) => relayEvents(night, guest.client), this.#repoId);
  }

  /** The activity whose heartbeats tell a night that this worker is still here. */
  async attend(): Promise<void> {
    const context = Context.current();
    for (;;) {
      this.#rejoinAt.set(context.info.workflowExecution?.workflowId ?? '', Date.now() + 3 * POLL_MS);
      context.heartbeat();
      await context.sleep(POLL_MS);
    }
  }

  async joinNights(): Promise<never> {
    this.#sayOnce(`Worker ${this.queue} waits for a night at ${this.connection.address}.`);
    for (; ; await sleep(POLL_MS)) {
      for (const step of [() => this.#leaveEndedNights(), () => this.#joinOpenNights()])
        await step().catch((error) => this.#sayOnce(messageOf(error)));
    }
  }

  async #joinOpenNights(): Promise<void> {
    const { client, team, queue } = this.#guest;
    const query = "WorkflowType = 'night' AND ExecutionStatus = 'Running'";
    for await (const { workflowId, memo } of client.workflow.list({ query })) {
      const { nightId = '', version, invitation } = memoSchema.safeParse(memo).data ?? {};
      if (invitation?.team !== team || Date.now() < (this.#rejoinAt.get(workflowId) ?? 0)) continue;
      if (version !== WORKFLOW_VERSION) {
        this.#sayOnce(`${workflowId} runs on another version of Nightshift. Install the same one on both machines.`);
        continue;
      }
      this.#rejoinAt.set(workflowId, Date.now() + REJOIN_MS);
      const ref = { repoId: this.#repoId, nightId };
      const slots = await openSession(this.#guest, this.nights, { ref, workflowId, base: invitation });
      await sendMessage(client, workflowId, { nightId, message: { type: 'join', queue, slots } });
      this.#sayOnce(`Joined night ${nightId}, with ${slots} slots.`);
    }
  }

  async #leaveEndedNights(): Promise<void> {
    const { client, profile } = this.#guest;
    const place = (nightId: string): NightPlace => ({ home: profile.home, repoId: this.#repoId, nightId });
    for (const nightId of await namesIn(dirname(nightDir(place('any'))))) {
      if (!existsSync(profileFile(place(nightId)))) continue;
      const night = await this.nights.get(place(nightId));
      await endJobsOfLostTasks(night, client);
      if (!(await leaveIfOver(night, client))) continue;
      this.nights.forget(place(nightId));
      this.#rejoinAt.delete(night.store.record.temporal.workflowId);
      this.#sayOnce(`Night ${nightId} has ended.`);
    }
  }

  #sayOnce(line: string): void {
    if (!this.#said.has(line)) this.#guest.say(line);
    this.#said.add(line);
  }
}
