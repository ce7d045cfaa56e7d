import { setTimeout as sleep } from 'node:timers/promises';
import { readTranscript } from '../agents/transcript.js';
import { nightToFollow } from '../client/find-night.js';
import { findTask, isOpen } from '../domain/record.js';
import { listJobs } from '../jobs/list.js';
import { plain } from '../report/text.js';
import { placeOf, redactorOf } from './actions.js';
import { type Options, print, say } from './output.js';

const POLL_MS = 250;

export async function logs(name: string, options: Options & { follow?: boolean }): Promise<void> {
  const request = { repo: options.repo, env: process.env };
  const redactor = await redactorOf(await nightToFollow(request));
  const offsets = new Map<string, number>();
  const collected = new Map<string, string[]>();
  let current: string | undefined;
  const write = (job: string, line: string): void => {
    if (!collected.has(job)) collected.set(job, []);
    if (options.json) collected.get(job)?.push(line);
    else process.stdout.write(`${job === current ? '' : `${current ? '\n' : ''}── ${job}\n`}${line}\n`);
    current = job;
  };

  const readOn = async (file: string, running: boolean): Promise<string[]> => {
    const lines: string[] = [];
    for await (const { text, next } of readTranscript(file, offsets.get(file), running)) {
      lines.push(text);
      offsets.set(file, next);
    }
    // A private key is recognised only across its lines.
    return lines.length > 0 ? plain(redactor.text(lines.join('\n'))).split('\n') : [];
  };

  for (let more = true; more; await sleep(more ? POLL_MS : 0)) {
    const record = await nightToFollow(request);
    const { number, status, step } = findTask(record, name);
    more = options.follow === true && isOpen(record) && (status === 'todo' || status === 'running' || Boolean(step));
    const places = await Promise.all([...(record.earlierIds ?? []), record.id].map((id) => placeOf(record, id)));
    const jobs = await Promise.all(places.map((place) => (place ? listJobs(place, `t${number}.`) : [])));
    for (const [round, own] of jobs.entries()) {
      for (const { id, running, stdout, stderr } of own) {
        // Job ids start again in each follow-up.
        const job = round === 0 ? id : `${id} (follow-up ${round})`;
        for (const file of new Set([stdout, stderr])) for (const line of await readOn(file, running)) write(job, line);
      }
    }
  }
  if (collected.size === 0)
    say(`Task ${name} has no transcript: nothing has run for it on this machine, or it was pruned.`);
  print(
    options,
    [...collected].map(([job, lines]) => ({ job, lines })),
    '',
  );
}
