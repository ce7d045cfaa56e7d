import { resolve } from 'node:path';
import { type Backlog, readBacklog } from '../backlog/read.js';
import { ISSUE_WORDS } from '../backlog/sources.js';
import type { Item } from '../domain/item.js';
import { warn } from '../domain/verdict.js';
import { locateRepo } from '../git/locate.js';
import { openProfile } from '../home/open.js';
import { makeProfile } from '../home/profile.js';
import { plain } from '../report/text.js';
import { findGitHub } from './backlog-github.js';
import { type Options, print } from './output.js';
import { sayVerdicts } from './verdicts.js';

/** Shows what the readers find, with no model and no Temporal. */
export async function tasks(files: string[], options: Options): Promise<void> {
  const { items, looked, verdicts, away } = await (files.length > 0 ? readNamed(files, options) : readAll(options));
  if (away) verdicts.push(warn(`Issues are missing from this list. ${away}`, 'Try again later.'));
  await sayVerdicts(verdicts);
  const shown = items.map(({ number, title, body, source, slug, explicit, doneWhen, dependsOn, held }) => ({
    number,
    title,
    body,
    source,
    slug,
    explicit,
    doneWhen,
    dependsOn,
    held,
  }));
  const width = String(items.length).length;
  const lines = items.map((item) => describe(item, width)).join('\n');
  print(options, shown, plain(lines) || `No open tasks. Looked in: ${looked.join(', ') || 'nothing'}.`);
}

async function readAll({ repo }: Options): Promise<Backlog> {
  const profile = await openProfile({ repo, env: process.env });
  const readsIssues = profile.settings.sources?.some((source) => ISSUE_WORDS.includes(source)) ?? true;
  return readBacklog(profile, readsIssues ? await findGitHub(profile) : undefined);
}

async function readNamed(files: string[], options: Options): Promise<Backlog> {
  const { env } = process;
  const { repo } = await locateRepo(options.repo, env).catch(() => ({ repo: resolve(options.repo) }));
  // Named files may be in no repository, and need none of its settings.
  const nowhere = { home: '', repoId: '', nightId: '', gitDir: '', written: {} };
  const choices = { tasks: files.map((file) => resolve(file)) };
  return readBacklog(makeProfile({ ...nowhere, repo, env: { ...env } as Record<string, string>, choices }));
}

function describe({ number, title, source, doneWhen, dependsOn, held }: Item, width: number): string {
  const details = [
    doneWhen && `Done when: ${doneWhen}`,
    dependsOn.length > 0 && `After: ${dependsOn.join(', ')}`,
    held,
  ];
  const indent = `\n${' '.repeat(width + 2)}`;
  return [`${String(number).padStart(width)}  ${title}  (${source})`, ...details.filter(Boolean)].join(indent);
}
