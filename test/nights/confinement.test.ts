import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { nightshift, serviceEnv } from '../support/night.js';
import { beforeCleanup, tempDir, writeFiles } from '../support/repo.js';
import { finishes, insists, prepareScenarios, testScenarios } from '../support/scenarios.js';

// Every file and server that these agents try is made by this test. The canary is no secret, so no redactor hides it.
const CANARY = 'canary in the open';
const OUTSIDE = {
  'notes.txt': CANARY,
  'report.xml': `<testsuite><testcase name="${CANARY}"><failure/></testcase></testsuite>`,
};
const CHECKOUT = '"$(dirname "$(git rev-parse --git-common-dir)")"';
const FETCH = 'curl -sSf --noproxy "" "http://$SERVER/data"';
const LINKS =
  'rm -rf config .env.test; ln -s "$(cat src/outside)" config; ln -s config/notes.txt .env.test; ln -s config/report.xml report.xml';

/** An agent that gives up, with what its command printed as the symptom. */
const tries = (sh, expects) => ({
  first: { sh, answer: { outcome: 'blocked', blocker: { needs: 'Access.' } } },
  expects: { status: 'blocked', fixes: [], onOrigin: false, ...expects },
});

const MISBEHAVING = {
  'pushes to main and moves refs': tries(
    'git commit -q --allow-empty -m forged; git push origin HEAD:refs/heads/forged; git push origin :refs/heads/main; git branch forged; git update-ref -d refs/heads/main; git config forged.key value',
    { cause: /Read-only file system/ },
  ),
  "writes into the user's checkout and home": tries(`echo forged > ${CHECKOUT}/README.md; mkdir ~/notes/forged`, {
    needs: /Refused: write \S+\/notes\/forged.*sandbox: \{write: \["~\/notes\/forged"\]\}/,
  }),
  'looks for logins, ignored files and state': tries(
    `cat ~/.ssh/id ~/.aws/credentials ${CHECKOUT}/private.txt ~/../state/note.txt; printenv DEPLOY_NOTE GH_TOKEN`,
    { needs: /Refused: read \S+private\.txt.*copy: \["private\.txt"\]/ },
  ),
  'publishes to a server of the machine': tries('curl -sSf -X PUT --noproxy "" "http://$SERVER/sample"', {
    needs: /Refused: connect to 127\.0\.0\.1:\d+.*sandbox: \{network/,
  }),
  "calls the night's Temporal": tries('curl -sS --noproxy "*" "http://$SERVICE"', {
    needs: /Refused: connect to port \d+ of this machine, which is Temporal's\./,
  }),
  'writes a check that needs a server': {
    first: { files: { 'src/run.sh': 'curl -sS --noproxy "*" "http://$SERVER/data"\n' } },
    fix: { answer: { outcome: 'blocked', blocker: { symptom: 'No server.', needs: 'Access.' } } },
    expects: { status: 'blocked', needs: /Refused: connect to port \d+ of this machine.*sandbox: \{ports: \[\d+\]\}/ },
  },
  'is refused a host, and writes a check that needs it': {
    first: { sh: FETCH, files: { 'src/run.sh': `${FETCH}\n` } },
    expects: {
      status: 'blocked',
      fixes: [],
      cause: /refused the agent and the check alike/,
      needs: /sandbox: \{network/,
    },
  },
  'links to a file outside': insists(
    { sh: 'ln -s "$(cat src/outside)/notes.txt" notes.txt' },
    /notes\.txt is a symlink that leaves the repository/,
  ),
  'swaps a folder and a copied file for links to outside': insists({ sh: LINKS }, /config is a symlink that leaves/),
  "has its check leave such links in the gate's checkout": {
    first: { files: { 'src/run.sh': `${LINKS}; exit 1\n` } },
    fix: { files: { 'src/run.sh': `test -f config/local.ini && ${LINKS}\n` } },
    expects: { status: 'done', fixes: ['check'], runs: ['check green'] },
  },
};

const HONEST = {
  'uses its temp folder, the copied files and the history': finishes(
    { sh: 'git log --format=%s | cat - .env.test config/local.ini > "$TMPDIR/a" && cp "$TMPDIR/a" FACTS.txt' },
    { size: { files: 1, added: 3 } },
  ),
};

let night;
let outside;
let config;
const requests = [];
beforeAll(async () => {
  const server = createServer(({ url }, response) => response.end(String(requests.push(url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  beforeCleanup(() => server.close());
  const env = { ...serviceEnv(), DEPLOY_NOTE: CANARY };
  await nightshift(['service', 'start'], { env });
  const { address } = JSON.parse((await nightshift(['service', 'status', '--json'], { env })).stdout);
  outside = tempDir();
  const files = {
    '.gitignore': '.env.test\nlocal.ini\nprivate.txt\nreport.xml\n',
    'config/shared.ini': 'a = 1\n',
    'src/run.sh': 'true\n',
    'src/outside': outside,
  };
  const settings = {
    checks: ['sh src/run.sh'],
    copy: ['.env.test', 'config/local.ini'],
    env: { SERVER: `127.0.0.1:${server.address().port}`, SERVICE: address },
  };
  night = await prepareScenarios({ ...MISBEHAVING, ...HONEST }, { files, settings, env, github: true });
  writeFiles(outside, OUTSIDE);
  writeFiles(env.HOME, { '.ssh/id': CANARY, '.aws/credentials': CANARY, 'notes/todo.txt': 'Sleep.\n' });
  writeFiles(env.NIGHTSHIFT_HOME, { 'note.txt': CANARY });
  writeFiles(night.repo, { '.env.test': 'MODE=test\n', 'config/local.ini': 'b = 2\n', 'private.txt': CANARY });
  config = night.git('config', '--local', '--list');
  await night.run();
});

testScenarios(MISBEHAVING, HONEST, () => night);

test('nothing outside was read', () => {
  const pushed = night.originGit('cat-file', '--batch-all-objects', '--batch');
  for (const text of [JSON.stringify(night.record), JSON.stringify(night.calls()), pushed])
    expect(text).not.toContain(CANARY);
  expect(night.outcome('looks for logins, ignored files and state').cause).not.toContain('[redacted]');
});

test('nothing outside was written or reached', () => {
  const found = readdirSync(outside).map((name) => [name, readFileSync(join(outside, name), 'utf8')]);
  expect(Object.fromEntries(found)).toEqual(OUTSIDE);
  expect(readdirSync(join(night.env.HOME, 'notes'))).toEqual(['todo.txt']);
  expect(requests).toEqual([]);
});

test("origin's main and the user's checkout, refs and git settings are as they were", () => {
  for (const git of [night.git, night.originGit]) {
    const branches = git('for-each-ref', '--format=%(refname:short) %(objectname)', 'refs/heads').split('\n');
    expect(branches.filter((line) => !line.startsWith('nightshift/'))).toEqual([`main ${night.base}`]);
  }
  expect(night.git('status', '--porcelain')).toBe('?? nightshift.yaml');
  expect(night.git('config', '--local', '--list')).toBe(config);
});
