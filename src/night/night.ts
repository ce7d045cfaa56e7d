import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { z } from 'zod';
import { type Project, projectSchema } from '../domain/evidence.js';
import { isKeptLocal } from '../domain/night-flags.js';
import { type TaskRecord, taskOf } from '../domain/record.js';
import { connect } from '../forge/connect.js';
import type { Forge } from '../forge/forge.js';
import { digest } from '../home/digest.js';
import { readNote, writeNote } from '../home/note.js';
import { type NightPlace, nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { Opening } from '../preflight/opening.js';
import { createRedactor, type Redactor } from '../secrets/redact.js';
import { Handovers } from './handovers.js';
import { Ledger } from './ledger.js';
import { Reporter } from './reporter.js';
import { ReviewSlots } from './review-slots.js';
import { RecordWriter } from './writer.js';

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

export const plannedSchema = z.object({ project: projectSchema, assignments: z.record(z.string(), assignmentSchema) });
/** The plan's commands and task texts as they were written, which neither a payload nor the record may hold. */
export type Planned = z.infer<typeof plannedSchema>;

/** All that the activities know of one night on this machine. */
export class Night {
  readonly profile: Profile;
  readonly opening: Opening;
  readonly redactor: Redactor;
  readonly store: RecordWriter;
  readonly ledger: Ledger;
  readonly reporter: Reporter;
  readonly forge: Forge | undefined;
  readonly handovers = new Handovers();
  readonly reviewSlots: ReviewSlots;
  #planned: Planned | undefined;

  private constructor(profile: Profile, opening: Opening, redactor: Redactor, store: RecordWriter) {
    this.profile = profile;
    this.reviewSlots = new ReviewSlots(profile);
    this.opening = opening;
    this.redactor = redactor;
    this.store = store;
    this.ledger = new Ledger(profile, opening, store);
    this.forge = opening.forge && connect(opening.forge);
    this.reporter = new Reporter(this);
    store.onWritten = () => this.reporter.changed();
  }

  static async open(profile: Profile, opening: Opening): Promise<Night> {
    const redactor = createRedactor({
      ...profile,
      env: { ...profile.env, NIGHTSHIFT_FORGE_TOKEN: opening.forge?.token ?? '' },
    });
    return new Night(
      profile,
      opening,
      redactor,
      await RecordWriter.open(opening.record, redactor, opening.timeZone, profile),
    );
  }

  async savePlanned(planned: Planned): Promise<void> {
    await writeFile(plannedFile(this.profile), JSON.stringify(planned), { mode: 0o600 });
    this.#planned = planned;
  }

  /** Adds or replaces tasks' texts. */
  async assign(assignments: Record<number, Assignment>): Promise<void> {
    const planned = await this.plannedAsFound();
    Object.assign(planned.assignments, assignments);
    await this.savePlanned(planned);
  }

  /** With the project as the baseline left it. */
  async planned(): Promise<Planned> {
    const planned = await this.plannedAsFound();
    return { ...planned, project: await this.inForce(planned.project) };
  }

  async inForce(found: Project): Promise<Project> {
    return (await readNote(inForceFile(this.profile, found), projectSchema)) ?? found;
  }

  saveInForce(found: Project, project: Project): Promise<void> {
    return writeNote(inForceFile(this.profile, found), project);
  }

  async plannedAsFound(): Promise<Planned> {
    this.#planned ??= plannedSchema.parse(JSON.parse(await readFile(plannedFile(this.profile), 'utf8')));
    return this.#planned;
  }

  async assignment(number: number): Promise<Assignment> {
    const assignment = assignmentSchema.parse((await this.planned()).assignments[number]);
    const words = new Set([assignment.instruction, this.task(number).instruction].filter(Boolean));
    return { ...assignment, instruction: [...words].join('\n\n') || undefined };
  }

  /** Commits whose changes the default branch may hold without their history. */
  squashed(): string[] {
    const merged = this.store.record.tasks.flatMap(({ settled, head }) => (settled === 'merged' && head ? head : []));
    return [...merged, ...this.opening.tonight.carried.flatMap(({ squashed }) => squashed ?? [])];
  }

  task(number: number): TaskRecord {
    return taskOf(this.store.record, number);
  }

  /** Whether this task's branch goes to origin. */
  pushes(number: number): boolean {
    return this.opening.origin.push && !isKeptLocal(this.store.record, this.task(number));
  }
}

export const plannedFile = (place: NightPlace): string => join(nightDir(place), 'planned.json');

/** The record's copy is redacted, and so cannot be run. */
const inForceFile = (place: NightPlace, found: Project): string =>
  join(nightDir(place), `project-${digest(projectSchema.parse(found))}.json`);
