import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { Nights } from '../activities/nights.js';
import { messageOf } from '../domain/refusal.js';
import { type NightRef, WORKFLOW_VERSION } from '../domain/task.js';
import { namesIn } from '../home/inside.js';
import type { NightRequest } from '../home/open.js';
import { nightDir, repoIdOf } from '../home/paths.js';
import { type Profile, profileFile } from '../home/profile.js';
import type { Opening } from '../preflight/opening.js';
import { memoSchema } from './open-night.js';
import { leaveIfOver, prepareVisit, reap, relay } from './visit.js';

const LOOK_MS = 1000;
const KNOCK_MS = 15_000;

export interface Guest {
  request: NightRequest;
  /** As its preflight found them. */
  profile: Profile;
  opening: Opening;
  client: Client;
  queue: string;
  identity: string;
  team: string;
  say: (line: string) => void;
}

/** Finds the nights that a guest may work for, joins them, and leaves them when they end. */
export class Visits {
  readonly nights: Nights;
  readonly #guest: Guest;
  readonly #repoId: string;
  /** By workflow id: when the night is to be told again that we are here. */
  readonly #knockAt = new Map<string, number>();
  readonly #said = new Set<string>();

  constructor(guest: Guest) {
    this.#guest = guest;
    this.#repoId = repoIdOf(guest.profile.repo, 'guest');
    this.nights = new Nights(guest.profile.home, async (night) => relay(night, guest.client), this.#repoId);
  }

  /** The activity whose heartbeats tell a night that this worker is still here. */
  async attend(): Promise<void> {
    const context = Context.current();
    for (;;) {
      this.#knockAt.set(context.info.workflowExecution?.workflowId ?? '', Date.now() + 3 * LOOK_MS);
      context.heartbeat();
      await context.sleep(LOOK_MS);
    }
  }

  async keepVisiting(): Promise<never> {
    for (; ; await sleep(LOOK_MS)) {
      for (const step of [() => this.#clearUp(), () => this.#look()])
        await step().catch((error) => this.#sayOnce(messageOf(error)));
    }
  }

  async #look(): Promise<void> {
    const { client, team, queue } = this.#guest;
    const query = "WorkflowType = 'night' AND ExecutionStatus = 'Running'";
    for await (const { workflowId, memo } of client.workflow.list({ query })) {
      const { nightId = '', version, invitation } = memoSchema.safeParse(memo).data ?? {};
      if (invitation?.team !== team || Date.now() < (this.#knockAt.get(workflowId) ?? 0)) continue;
      if (version !== WORKFLOW_VERSION) {
        this.#sayOnce(`${workflowId} runs on another version of Nightshift. Install the same one on both machines.`);
        continue;
      }
      this.#knockAt.set(workflowId, Date.now() + KNOCK_MS);
      const ref = { repoId: this.#repoId, nightId };
      const slots = await prepareVisit(this.#guest, this.nights, { ref, workflowId, base: invitation });
      await client.workflow.getHandle(workflowId).signal('join', { nightId, queue, slots });
      this.#sayOnce(`Joined night ${nightId}, with ${slots} slots.`);
    }
  }

  async #clearUp(): Promise<void> {
    const { client, profile } = this.#guest;
    const place = (nightId: string): NightRef & { home: string } => ({
      home: profile.home,
      repoId: this.#repoId,
      nightId,
    });
    for (const nightId of await namesIn(dirname(nightDir(place('any'))))) {
      if (!existsSync(profileFile(place(nightId)))) continue;
      const night = await this.nights.get(place(nightId));
      await reap(night, this.#guest);
      if (!(await leaveIfOver(night, client))) continue;
      this.nights.forget(place(nightId));
      this.#knockAt.delete(night.store.record.temporal.workflowId);
      this.#sayOnce(`Night ${nightId} has ended.`);
    }
  }

  #sayOnce(line: string): void {
    if (!this.#said.has(line)) this.#guest.say(line);
    this.#said.add(line);
  }
}
