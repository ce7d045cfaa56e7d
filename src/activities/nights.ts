import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { projectSchema } from '../domain/evidence.js';
import { taskOf } from '../domain/fold.js';
import type { TaskRecord } from '../domain/record.js';
import type { NightRef } from '../domain/task.js';
import { connect, type GitHub } from '../github/connect.js';
import { markOpen } from '../home/open-nights.js';
import { nightDir } from '../home/paths.js';
import { loadProfile, type Profile } from '../home/profile.js';
import { loadOpening, type Opening } from '../preflight/opening.js';
import { createRedactor, type Redactor } from '../secrets/redact.js';
import { Ledger } from './ledger.js';
import { Store } from './store.js';

const assignmentSchema = z.object({
  title: z.string(),
  body: z.string(),
  doneCheck: z.string().optional(),
  command: z.string().optional(),
  instruction: z.string().optional(),
  /** Earlier nights' unmerged branches that it builds on. */
  foundations: z.array(z.object({ branch: z.string(), head: z.string() })),
});
export type Assignment = z.infer<typeof assignmentSchema>;

const plannedSchema = z.object({ project: projectSchema, assignments: z.record(z.string(), assignmentSchema) });
/** The plan's commands and task texts as they were written, which neither a payload nor the record may hold. */
export type Planned = z.infer<typeof plannedSchema>;

/** All that the activities know of one night on this machine. */
export class Night {
  readonly profile: Profile;
  readonly opening: Opening;
  readonly redactor: Redactor;
  readonly store: Store;
  readonly ledger: Ledger;
  readonly github: GitHub | undefined;
  #planned: Planned | undefined;

  private constructor(profile: Profile, opening: Opening, redactor: Redactor, store: Store) {
    this.profile = profile;
    this.opening = opening;
    this.redactor = redactor;
    this.store = store;
    this.ledger = new Ledger(profile, opening.outages, store);
    this.github = opening.github && connect(opening.github);
  }

  static async open(profile: Profile, opening: Opening): Promise<Night> {
    const redactor = createRedactor({
      ...profile,
      env: { ...profile.env, NIGHTSHIFT_GITHUB_TOKEN: opening.github?.token ?? '' },
    });
    return new Night(profile, opening, redactor, await Store.open(opening.record, redactor, opening.timeZone));
  }

  async savePlanned(planned: Planned): Promise<void> {
    await writeFile(plannedFile(this.profile), JSON.stringify(planned), { mode: 0o600 });
    this.#planned = planned;
  }

  async planned(): Promise<Planned> {
    this.#planned ??= plannedSchema.parse(JSON.parse(await readFile(plannedFile(this.profile), 'utf8')));
    return this.#planned;
  }

  async assignment(number: number): Promise<Assignment> {
    return assignmentSchema.parse((await this.planned()).assignments[number]);
  }

  task(number: number): TaskRecord {
    return taskOf(this.store.record, number);
  }
}

export const plannedFile = (profile: Profile): string => join(nightDir(profile), 'planned.json');

/** The nights that this worker has met. */
export class Nights {
  readonly home: string;
  readonly #loaded = new Map<string, Promise<Night>>();

  constructor(home: string) {
    this.home = home;
  }

  get(ref: NightRef): Promise<Night> {
    const night = this.#loaded.get(ref.nightId) ?? this.#load(ref);
    this.#loaded.set(ref.nightId, night);
    night.catch(() => this.forget(ref));
    return night;
  }

  forget({ nightId }: NightRef): void {
    this.#loaded.delete(nightId);
  }

  async #load(ref: NightRef): Promise<Night> {
    const place = { ...nightRefSchema.parse(ref), home: this.home };
    const night = await Night.open(...(await Promise.all([loadProfile(place), loadOpening(place)])));
    await markOpen(place);
    return night;
  }
}

const name = z.string().regex(/^[\w-]+$/);
const nightRefSchema = z.object({ repoId: name, nightId: name });
