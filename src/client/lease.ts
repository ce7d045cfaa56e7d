import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { isOpen, type NightRecord } from '../domain/record.js';
import { messageOf, Refusal } from '../domain/refusal.js';
import { shellWord } from '../domain/shell-word.js';
import { isSameFolder } from '../home/checkouts.js';
import type { Profile } from '../home/profile.js';
import { runnerOf } from '../home/running-nights.js';
import { runsFor, sendMessage, unlessEnded } from '../night/temporal.js';
import type { Opening } from '../preflight/opening.js';
import { withRun } from '../record/reducer.js';
import { latestRecord, unlessDamaged } from '../record/store.js';
import type { Temporal } from '../service/connect.js';
import { startNightWorkflow } from '../service/open-night.js';
import { openRecord } from './find-night.js';

const CLOSING_MS = 60_000;
const NEXT_NIGHT = 'the next night, which took over its reviews';

export class LeaseHeld extends Refusal {}

/** The right to run a repository's night, which is its workflow id. */
export class Lease {
  readonly #temporal: Temporal;
  readonly #workflowId: string;
  readonly #profile: Profile;

  constructor(temporal: Temporal, workflowId: string, profile: Profile) {
    this.#temporal = temporal;
    this.#workflowId = workflowId;
    this.#profile = profile;
  }

  address(): NightRecord['temporal'] {
    const { namespace, ui } = this.#temporal.service;
    const workflowId = this.#workflowId;
    return {
      namespace,
      workflowId,
      ui: ui && `${ui}/namespaces/${namespace}/workflows/${encodeURIComponent(workflowId)}`,
    };
  }

  /** Refuses while a night has work. Says whether one that only waited for reviews was closed, which `by` explains. */
  async awaitFree({ handOver, by = NEXT_NIGHT }: { handOver: boolean; by?: string }): Promise<boolean> {
    const [{ client }, workflowId] = [this.#temporal, this.#workflowId];
    let handedOver = false;
    for (const began = Date.now(); await runsFor(client, workflowId); await sleep(200)) {
      const record = await this.#latest();
      const waiting = record?.status === 'waiting';
      if (waiting && !handOver) return false;
      const mayEnd = waiting || handedOver || !(await this.#heldForWork(record));
      if (!mayEnd || Date.now() - began > CLOSING_MS) throw await this.#held();
      // Each time, since a night ignores it while it is busy for a moment, and an upgrade does not carry it over.
      if (waiting) await sendMessage(client, workflowId, { nightId: record.id, message: { type: 'handOver', by } });
      handedOver ||= waiting;
    }
    return handedOver;
  }

  /** Starts the night, whose profile and opening are saved, and gives its run id. */
  async take(opening: Opening): Promise<string> {
    try {
      return await startNightWorkflow(this.#temporal, this.#profile, opening);
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) throw await this.#held();
      // No refusal, which would have its files deleted.
      throw new Error(`The night may have started; see \`nightshift status\`. ${messageOf(error)}`);
    }
  }

  async #latest(): Promise<NightRecord | undefined> {
    const profile = this.#profile;
    return (await openRecord(profile, profile.env)) ?? latestRecord(profile).catch(unlessDamaged);
  }

  /** A night's record ends a moment before its workflow does. */
  async #heldForWork(record: NightRecord | undefined): Promise<boolean> {
    const runs = (nightId?: string) => runsFor(this.#temporal.client, this.#workflowId, nightId);
    return !(record && !isOpen(record) && (await runs(record.id))) && runs();
  }

  async #held(): Promise<Refusal> {
    const record = await this.#latest();
    const run = await unlessEnded(this.#temporal.client.workflow.getHandle(this.#workflowId).describe());
    const { ui } = run ? withRun(this.address(), run.runId) : this.address();
    const where = [`workflow ${this.#workflowId}`, ui, record && isOpen(record) && record.log].filter(Boolean);
    return new LeaseHeld(
      `A night is already running in this repository: ${where.join('\n  ')}`,
      'Follow it with `nightshift status --watch`, or end it with `nightshift stop`.',
    );
  }
}

/** Each home has an embedded server of its own, which knows nothing of another's lease. */
export async function refuseOtherHome(own: Profile, record: NightRecord): Promise<void> {
  const { temporal } = record;
  const runner = await runnerOf(own, record, own.home);
  if (runner.is !== 'service' || !temporal.ui || (await isSameFolder(own.home, runner.profile.home))) return;
  throw new Refusal(
    `A night is already running in this repository, under another NIGHTSHIFT_HOME: ${temporal.ui}`,
    `Go on with NIGHTSHIFT_HOME=${shellWord(runner.profile.home)} set, or end it: nightshift stop`,
  );
}
