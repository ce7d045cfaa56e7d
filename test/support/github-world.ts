import { spawnSync } from 'node:child_process';

const IDENTITY = ['-c', 'user.name=GitHub', '-c', 'user.email=github@example.com'];

/** What the fake knows, and what people do to it through the web site. Each act takes one second of its clock. */
export function makeWorld({ origin, repo, login = repo.split('/')[0], fork = undefined, drafts = true }) {
  let clock = Date.parse('2025-01-01T00:00:00Z');
  let lastNumber = 0;
  let lastComment = 0;
  const now = () => {
    clock += 1000;
    return new Date(clock).toISOString().replace('.000', '');
  };
  const git = (gitDir, ...args) => {
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    const { status, stdout } = spawnSync('git', [...IDENTITY, '--git-dir', gitDir, ...args], { env, encoding: 'utf8' });
    return status === 0 ? stdout.trim() : undefined;
  };
  const touch = (number, change) => {
    const issue = world.issue(number);
    issue.updatedAt = now();
    return change(issue, issue.updatedAt);
  };
  const end = (number, state) => Object.assign(world.refresh(world.pull(number)), { state });

  const world = {
    repo,
    /** The token's user; `null` for an app's token. */
    login,
    /** `{repo, origin}` of the user's fork. */
    fork,
    drafts,
    /** By login: admin, write or read. Anyone else has none. */
    permissions: { [login]: fork ? 'read' : 'admin' },
    pulls: [],
    issues: [],
    pull: (number) => world.pulls.find((pull) => pull.number === Number(number)),
    issue: (number) => world.issues.find((issue) => issue.number === Number(number)),

    defaultBranch: () => git(origin, 'symbolic-ref', '--short', 'HEAD'),
    /** A branch's commit in the repository or its fork. */
    tip(branch, inRepo = repo) {
      const gitDir = { [repo]: origin, [fork?.repo]: fork?.origin }[inRepo];
      const commit = gitDir && git(gitDir, 'rev-parse', '--verify', '--quiet', `refs/heads/${branch}`);
      if (commit && inRepo !== repo) git(origin, 'fetch', '--quiet', gitDir, `refs/heads/${branch}`);
      return commit;
    },
    contains: (branch, commit) => git(origin, 'merge-base', '--is-ancestor', commit, `refs/heads/${branch}`) === '',
    /** An open PR follows its branch; an ended one keeps its last head. */
    refresh(pull) {
      if (pull.state === 'open') pull.head = world.tip(pull.branch, pull.from) ?? pull.head;
      return pull;
    },

    /** `from` is the repository of its branch, and `null` for a deleted fork. */
    addPull(fields) {
      const number = ++lastNumber;
      const url = `https://github.invalid/${repo}/pull/${number}`;
      const defaults = { from: repo, base: 'main', head: '', title: '', body: '', draft: false, state: 'open' };
      world.pulls.push(world.refresh({ number, url, ...defaults, ...fields }));
      return world.pull(number);
    },
    closePull: (number) => end(number, 'closed'),
    mergePull(number, { squash = false, deleteBranch = false } = {}) {
      const pull = world.refresh(world.pull(number));
      const base = world.tip(pull.base);
      const tree = git(origin, 'merge-tree', '--write-tree', base, pull.head);
      if (!tree) throw new Error(`PR ${number} has conflicts`);
      const message = squash ? git(origin, 'log', '--reverse', '--format=* %B', `${base}..${pull.head}`) : pull.title;
      const parents = (squash ? [base] : [base, pull.head]).flatMap((parent) => ['-p', parent]);
      const commit = git(origin, 'commit-tree', tree, ...parents, '-m', `${pull.title} (#${number})`, '-m', message);
      git(origin, 'update-ref', `refs/heads/${pull.base}`, commit);
      end(number, 'merged');
      const closing = [...pull.body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi)];
      for (const [, issue] of pull.base === world.defaultBranch() ? closing : []) {
        if (world.issue(issue)) world.closeIssue(issue);
      }
      if (deleteBranch) {
        git(origin, 'update-ref', '-d', `refs/heads/${pull.branch}`);
        for (const child of world.pulls)
          if (child.base === pull.branch && child.state === 'open') child.base = pull.base;
      }
      return commit;
    },

    /** `blockedBy` holds issue numbers, or `owner/name#7` for another repository's. The author adds the labels. */
    addIssue({ labels = ['ready-for-agent'], by = login, ...fields }) {
      const number = ++lastNumber;
      const defaults = { body: '', state: 'open', assignees: [], blockedBy: [], comments: [], events: [] };
      world.issues.push({ number, by, labels: [], editedAt: null, updatedAt: now(), ...defaults, ...fields });
      for (const label of labels) world.label(number, label, by);
      return world.issue(number);
    },
    editIssue: (number, { title, body }, by = login) =>
      touch(number, (issue, at) => {
        if (title !== undefined)
          issue.events.push({ event: 'renamed', by, at, rename: { from: issue.title, to: title } });
        if (title !== undefined) issue.title = title;
        if (body !== undefined) Object.assign(issue, { body, editedAt: at });
      }),
    closeIssue: (number) => touch(number, (issue) => Object.assign(issue, { state: 'closed' })),
    label: (number, name, by = login) =>
      touch(number, (issue, at) => {
        if (issue.labels.includes(name)) return;
        issue.labels.push(name);
        issue.events.push({ event: 'labeled', by, at, label: { name } });
      }),
    unlabel: (number, name, by = login) =>
      touch(number, (issue, at) => {
        issue.labels = issue.labels.filter((label) => label !== name);
        issue.events.push({ event: 'unlabeled', by, at, label: { name } });
      }),
    comment: (number, body, by = login) =>
      touch(number, (issue) => {
        issue.comments.push({ id: ++lastComment, by, body });
        return issue.comments.at(-1);
      }),
  };
  return world;
}
