import { setTimeout as sleep } from 'node:timers/promises';
import { readTranscript } from '../agents/transcript.js';
import { nightToFollow } from '../client/find-night.js';
import { placeOf, redactorOf } from '../client/night-jobs.js';
import { findBySlug, type Held } from '../domain/open-work.js';
import { findTask, isOpen, type NightRecord } from '../domain/record.js';
import { locateRepo } from '../git/locate.js';
import { readTail } from '../home/files.js';
import { type ListedJob, listJobs } from '../jobs/list.js';
import { showsTrouble } from '../project/output.js';
import { readRecords } from '../record/store.js';
import { plain } from '../report/text.js';
import { redactLines } from '../secrets/redact-lines.js';
import { type Options, say } from './output.js';

const POLL_MS = 250;
const [TAIL_BYTES, EXCERPT_LINES] = [64 * 1024, 12];
/** A run that is meant to fail, or that repeats one that did. */
const SIDE_RUN = /-stress\.|-verify\.(proof|proof-narrowed|done-before|bearing)\.|\.again\d*\b/;

/** What goes before a job's first lines, between two pieces of them, and after all. */
interface Layout {
  open(job: string, isFirst: boolean): string;
  piece(text: string): string;
  between: string;
  close(isEmpty: boolean): string;
}

const TEXT: Layout = {
  open: (job, isFirst) => `${isFirst ? '' : '\n'}── ${job}\n`,
  piece: (text) => `${text}\n`,
  between: '',
  close: () => '',
};

const END_OF_JOB = '\n    ]\n  }';
const JSON_LIST: Layout = {
  open: (job, isFirst) =>
    `${isFirst ? '[' : `${END_OF_JOB},`}\n  {\n    "job": ${JSON.stringify(job)},\n    "lines": [`,
  piece: (text) =>
    text
      .split('\n')
      .map((line) => `\n      ${JSON.stringify(line)}`)
      .join(','),
  between: ',',
  close: (isEmpty) => (isEmpty ? '[]\n' : `${END_OF_JOB}\n]\n`),
};

/** Prints a task's transcript as it reads it, so that its size does not matter. */
export async function logs(name: string, options: Options & { follow?: boolean; all?: boolean }): Promise<void> {
  const request = { repo: options.repo, env: process.env };
  const find = async (): Promise<Held> => {
    const latest = await nightToFollow(request);
    const isLatest = latest.tasks.some(({ number, slug }) => String(number) === name || slug === name);
    const earlier = isLatest
      ? undefined
      : findBySlug(await readRecords(await locateRepo(options.repo, process.env)), name);
    return earlier ?? { record: latest, task: findTask(latest, name) };
  };
  const redactor = await redactorOf((await find()).record);
  const layout = options.json ? JSON_LIST : TEXT;
  const offsets = new Map<string, number>();
  let current: string | undefined;
  let summedUp = false;

  async function* readOn(file: string, running: boolean): AsyncGenerator<string[]> {
    for await (const { lines, next } of readTranscript(file, offsets.get(file), running)) {
      offsets.set(file, next);
      yield lines;
    }
  }

  /** A command's output would bury the agent's steps. So it gets one line, and an excerpt if it failed. */
  async function sumUp({ id, running, exitCode, stdout }: ListedJob): Promise<void> {
    if (running || offsets.has(stdout)) return;
    offsets.set(stdout, 0);
    const isTelling = exitCode !== 0 && !SIDE_RUN.test(id);
    const end = isTelling ? excerptOf(redactor.text(await readTail(stdout, TAIL_BYTES)).split('\n')) : [];
    const how = exitCode === undefined ? 'was ended' : `exit status ${exitCode}`;
    await write(
      layout.open(`${id}: ${how}`, current === undefined) + end.map((line) => layout.piece(plain(line))).join(''),
    );
    current = id;
    summedUp = true;
  }

  async function show(job: ListedJob): Promise<void> {
    const { id, kind, running, stdout, stderr } = job;
    if (kind !== 'agent' && !options.all && !options.json) return sumUp(job);
    for (const file of [stdout, stderr]) {
      for await (const text of redactLines(redactor, readOn(file, running))) {
        const lead = id === current ? layout.between : layout.open(id, current === undefined);
        current = id;
        await write(lead + layout.piece(plain(text)));
      }
    }
  }

  for (let more = true; more; await sleep(more ? POLL_MS : 0)) {
    const { record, task } = await find();
    const { number, status, step } = task;
    more = options.follow === true && isOpen(record) && (status === 'todo' || status === 'running' || Boolean(step));
    // JSON names each job once, so it waits for the last.
    if (!(more && options.json)) for (const job of await jobsOf(record, number)) await show(job);
  }
  if (current === undefined)
    say(`Task ${name} has no transcript: nothing has run for it on this machine, or it was pruned.`);
  if (summedUp) say(`For all that those commands printed: nightshift logs ${name} --all`);
  await write(layout.close(current === undefined));
}

/** The first lines that show trouble, and the last. */
function excerptOf(lines: string[]): string[] {
  const first = lines.findIndex(showsTrouble);
  if (first < 0 || lines.length - first <= 2 * EXCERPT_LINES) return lines.slice(-2 * EXCERPT_LINES);
  return [...lines.slice(first, first + EXCERPT_LINES), '…', ...lines.slice(-EXCERPT_LINES)];
}

async function jobsOf(record: NightRecord, task: number): Promise<ListedJob[]> {
  const places = await Promise.all([...(record.earlierIds ?? []), record.id].map((id) => placeOf(record, id)));
  const rounds = await Promise.all(places.map((place) => (place ? listJobs(place, `t${task}.`) : [])));
  // Job ids start again in each follow-up.
  return rounds.flatMap((jobs, round) =>
    jobs.map((job) => (round === 0 ? job : { ...job, id: `${job.id} (follow-up ${round})` })),
  );
}

/** Waits for a slow reader, such as a pager. One that has left ends the command. */
const write = (text: string): Promise<unknown> => new Promise((resolve) => process.stdout.write(text, resolve));
