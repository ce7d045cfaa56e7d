import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { GIVE_KEY, isKeyless } from '../domain/keyless.js';
import { messageOf } from '../domain/refusal.js';
import { WORKFLOW_VERSION } from '../domain/task.js';
import { namesIn } from '../home/files.js';
import { type NightPlace, nightDir, repoIdOf } from '../home/paths.js';
import { profileFile } from '../home/profile.js';
import { Nights } from '../night/nights.js';
import { sendMessage } from '../night/temporal.js';
import { memoSchema } from '../workflows/messages.js';
import { endJobsOfLostTasks, type Guest, leaveIfOver, openSession, relayEvents } from './session.js';

const POLL_MS = 1000;
const REJOIN_MS = 15_000;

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
      if (isKeyless(memo?.nightId)) {
        this.#sayOnce(`${workflowId} is not encrypted with this worker's key. If that night is yours: ${GIVE_KEY}`);
        continue;
      }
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
