import { setTimeout as sleep } from 'node:timers/promises';
import { readTranscript } from '../agents/transcript.js';
import { nightStatus } from '../client/watch.js';
import { findTask } from '../domain/find-task.js';
import { isOpen } from '../domain/record.js';
import { openProfile } from '../home/open.js';
import { listJobs } from '../jobs/list.js';
import { createRedactor } from '../secrets/redact.js';
import { placeOf } from './actions.js';
import { type Options, print, say } from './output.js';

const POLL_MS = 250;

export async function logs(name: string, options: Options & { follow?: boolean }): Promise<void> {
  const request = { repo: options.repo, env: process.env };
  const redactor = createRedactor(await openProfile(request));
  const offsets = new Map<string, number>();
  const collected = new Map<string, string[]>();
  let current: string | undefined;
  const write = (job: string, line: string): void => {
    if (!collected.has(job)) collected.set(job, []);
    if (options.json) collected.get(job)?.push(line);
    else process.stdout.write(`${job === current ? '' : `${current ? '\n' : ''}── ${job}\n`}${line}\n`);
    current = job;
  };

  for (let more = true; more; await sleep(more ? POLL_MS : 0)) {
    const record = await nightStatus(request);
    const { number, status } = findTask(record, name);
    more = options.follow === true && isOpen(record) && (status === 'todo' || status === 'running');
    for (const { id, running, stdout, stderr } of await listJobs(placeOf(record), `t${number}.`)) {
      for (const file of new Set([stdout, stderr])) {
        for await (const { text, next } of readTranscript(file, offsets.get(file), running)) {
          write(id, redactor.text(text));
          offsets.set(file, next);
        }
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
