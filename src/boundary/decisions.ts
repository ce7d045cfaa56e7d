import { posix } from 'node:path';
import type { Decision } from '../domain/answers.js';
import { addTo } from '../domain/lists.js';
import type { Change } from '../git/diff.js';
import { show } from './places.js';
import { isTestFile } from './test-files.js';

/** The decisions that a diff makes by deleting or moving files and by writing migrations. */
export function decisionsOf(changes: Change[]): Decision[] {
  const migrations = changes.filter(({ path, after }) => after && isMigration(path));
  const withStatus = (all: Change[], wanted: Change['status']): Change[] =>
    all.filter(({ status }) => status === wanted);
  return [
    ...decide(withStatus(changes, 'deleted'), DELETE),
    ...decide(withStatus(changes, 'renamed'), MOVE),
    ...decide(withStatus(migrations, 'added'), MIGRATE),
    ...decide(withStatus(migrations, 'modified'), REWRITE),
  ];
}

const MIGRATION =
  /(^|\/)((db[_-])?migrations?|db\/(migrate|changelog)|alembic\/versions)\/|(^|\/)drizzle\/.*\.sql$|(^|\/)V\d[\d._]*__[^/]*\.sql$|\.(up|down)\.sql$/i;
const isMigration = (path: string): boolean =>
  MIGRATION.test(path) && !isTestFile(path) && !/\.(mdx?|rst|txt)$|\/(__init__\.py|\.\w*keep)$/i.test(path);

interface Kind {
  verb: string;
  noun: string;
  risk: string;
  undo: string;
  stakes: Decision['stakes'];
}

const DELETE: Kind = {
  verb: 'Delete',
  noun: 'file',
  risk: 'Anything outside the checks that still uses it breaks.',
  undo: "Restore it on the task's branch with git checkout, from the branch's base.",
  stakes: 'medium',
};
const MOVE: Kind = {
  verb: 'Move',
  noun: 'file',
  risk: 'Links, imports and open branches that use the old path need updating.',
  undo: "Move it back on the task's branch with git mv.",
  stakes: 'low',
};
const MIGRATE: Kind = {
  verb: 'Add',
  noun: 'migration',
  risk: 'Once it has run on real data, closing a PR no longer undoes it.',
  undo: "Delete it from the task's branch before merging.",
  stakes: 'high',
};
const REWRITE: Kind = {
  verb: 'Edit',
  noun: 'existing migration',
  risk: 'A database that has already run it will not run it again.',
  undo: "Restore it from the branch's base, and make the change in a new migration.",
  stakes: 'high',
};

const MAX_DECISIONS = 3;
const MAX_NAMED = 20;

function decide(changes: Change[], { verb, noun, risk, undo, stakes }: Kind): Decision[] {
  return group(changes).map(([folder, members]) => {
    const names = members.slice(0, MAX_NAMED).map(nameOf);
    const more = members.length > MAX_NAMED ? ` and ${members.length - MAX_NAMED} more` : '';
    const many = `${members.length} ${noun}s${folder === '.' ? '' : ` in ${show(folder)}/`}`;
    return {
      question: `${verb} ${members.length === 1 ? `the ${noun} ${names[0]}` : many}?`,
      context: `The diff does this to: ${names.join(', ')}${more}.`,
      options: [
        { name: verb, pros: 'The task is done as it was written and checked.', cons: risk },
        {
          name: 'Leave as it was',
          pros: 'Nothing that depends on it is affected.',
          cons: 'The task needs another way.',
        },
      ],
      chose: verb,
      why: 'The agent did so as part of the task. Nightshift records every such change from the diff.',
      reverse: undo,
      stakes,
    };
  });
}

const nameOf = ({ status, path, before }: Change): string =>
  show(status === 'renamed' ? `${before?.path} to ${path}` : path);

/** By file, folder, top folder or all in one: the finest grouping that gives only a few decisions. */
function group(changes: Change[]): [string, Change[]][] {
  const keys = [(path: string) => path, posix.dirname, (path: string) => posix.dirname(path).split('/')[0] ?? '.'];
  for (const keyOf of keys) {
    const groups = new Map<string, Change[]>();
    for (const change of changes) addTo(groups, keyOf(change.before?.path ?? change.path), change);
    if (groups.size <= MAX_DECISIONS) return [...groups];
  }
  return [['.', changes]];
}
