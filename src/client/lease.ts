import { setTimeout as sleep } from 'node:timers/promises';
import { isOpen, type NightRecord } from '../domain/record.js';
import { Refusal } from '../domain/refusal.js';
import type { Profile } from '../home/profile.js';
import { latestRecord } from '../home/records.js';
import type { Opening } from '../preflight/opening.js';
import { startNightWorkflow } from '../service/open-night.js';
import type { NightInput } from '../workflows/night.js';
import { isRunning, type Temporal } from './temporal.js';

const CLOSING_MS = 60_000;

/** The right to run a repository's night, which is its workflow id. */
export class Lease {
  readonly #temporal: Temporal;
  readonly #workflowId: string;
  readonly #repo: string;

  constructor(temporal: Temporal, workflowId: string, repo: string) {
    this.#temporal = temporal;
    this.#workflowId = workflowId;
    this.#repo = repo;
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

  /** Refuses while a night has work. Says whether one that only waited for reviews was closed for this one. */
  async awaitFree({ handOver }: { handOver: boolean }): Promise<boolean> {
    let handedOver = false;
    for (const began = Date.now(); await isRunning(this.#temporal, this.#workflowId); await sleep(50)) {
      const record = await latestRecord(this.#repo);
      const holder = (await this.#handle().describe()).memo?.nightId;
      const closing = record !== undefined && record.id === holder && !isOpen(record);
      const waiting = record?.status === 'waiting';
      if (waiting && !handOver) return false;
      if (!(closing || waiting || handedOver) || Date.now() - began > CLOSING_MS) throw await this.#held();
      if (waiting && !handedOver) await this.#handle().signal('handOver');
      handedOver ||= waiting;
    }
    return handedOver;
  }

  async take(profile: Profile, opening: Opening, requests?: NightInput['requests']): Promise<void> {
    const { client, service } = this.#temporal;
    try {
      await startNightWorkflow({ client, queue: service.queue, profile, opening, requests });
    } catch (error) {
      throw error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError'
        ? await this.#held()
        : error;
    }
  }

  #handle() {
    return this.#temporal.client.workflow.getHandle(this.#workflowId);
  }

  async #held(): Promise<Refusal> {
    const record = await latestRecord(this.#repo);
    const where = [`workflow ${this.#workflowId}`, this.address().ui, record && isOpen(record) && record.log].filter(
      Boolean,
    );
    return new Refusal(
      `A night is already running in this repository: ${where.join('\n  ')}`,
      'Follow it with `nightshift status --watch`, or end it with `nightshift stop`.',
    );
  }
}
