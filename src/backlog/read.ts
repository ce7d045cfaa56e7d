import type { Item } from '../domain/item.js';
import { issueKey } from '../domain/names.js';
import type { Verdict } from '../domain/verdict.js';
import type { GitHub } from '../github/connect.js';
import { isClosed } from '../github/issue-state.js';
import type { Profile } from '../home/profile.js';
import { type Found, hashText, readFiles } from './found.js';
import { readIssues, type TrustedIssue } from './issues.js';
import { type Listed, numberItems } from './number.js';
import { readFields } from './shapes/fields.js';
import { findSources, type Reading } from './sources.js';

export interface Backlog {
  items: Item[];
  looked: string[];
  /** The task files in the repository, which branches must not edit. */
  files: string[];
  verdicts: Verdict[];
}

/** The open items of the working copy's task files and of the repository's issues, in source order. */
export function readBacklog(profile: Profile, github?: GitHub): Promise<Backlog> {
  return readSources(profile, github && { github, profile });
}

/** As `readBacklog`, for task files that may be in no repository. */
export async function readSources(reading: Reading, remote?: { github: GitHub; profile: Profile }): Promise<Backlog> {
  const { first, later, labelled, assigned, looked } = await findSources(reading);
  const [{ found, files, verdicts }, { issues = [], verdicts: onIssues = [] } = {}] = await Promise.all([
    readFiles(reading, [...first, ...later]),
    remote && (labelled || assigned) ? readIssues(remote.github, remote.profile) : undefined,
  ]);
  const inFiles = (names: string[]): Listed[] =>
    [...new Set(names)].flatMap((name) => found.get(name) ?? []).map(fromFile);
  const listed = [
    ...inFiles(first),
    ...issues.filter((issue) => labelled && issue.labelled).map(fromIssue),
    ...inFiles(later),
    ...issues.filter((issue) => assigned && !issue.labelled).map(fromIssue),
  ];
  const { items, verdicts: onLinks } = await numberItems(
    listed,
    remote && ((number) => isClosed(remote.github, number)),
  );
  if (remote && labelled) looked.push(`issues labelled ${remote.profile.settings.github.label}`);
  if (remote && assigned) looked.push('issues assigned to you');
  return { items, looked, files, verdicts: [...verdicts, ...onIssues, ...onLinks] };
}

function fromFile({
  key,
  aliases,
  textHash,
  title,
  body,
  context,
  file,
  line,
  explicit,
  done,
  id,
  after = [],
}: Found): Listed {
  const fields = done ? { after: [] } : readFields(body);
  return {
    key,
    aliases,
    textHash,
    title,
    body: context ? `${body}\n\nListed under: ${context.slice(0, 300)}`.trimStart() : body,
    source: `${file.path}:${line + 1}`,
    file: file.path,
    explicit: explicit || fields.doneWhen !== undefined,
    doneWhen: fields.doneWhen,
    done,
    id,
    after: [...after, ...fields.after],
    blockedBy: [],
  };
}

function fromIssue({ number, title, body, labelled, parked, blockedBy, answers }: TrustedIssue): Listed {
  const text = [body, ...answers.map((answer) => `A maintainer commented:\n${answer}`)]
    .join('\n\n')
    .replaceAll('\r\n', '\n');
  return {
    key: issueKey(number),
    textHash: hashText(title, text),
    title,
    body: text.trim(),
    source: `#${number}`,
    issue: number,
    explicit: labelled,
    parked: labelled || parked ? parked : undefined,
    ...readFields(body),
    done: false,
    blockedBy,
  };
}
