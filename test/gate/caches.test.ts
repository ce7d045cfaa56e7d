import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lendCaches } from '../../src/project/prepare-worktree.js';
import { runShell } from '../../src/project/shell.js';
import { eventually } from '../support/eventually.js';
import { scrubbedEnv, tempDir } from '../support/repo.js';
import { openGate } from './support.js';

// It finds the folders as the launchers of Maven and Gradle do, and leaves the name of its commit in each.
const CHECK = `for option in $MAVEN_OPTS; do case $option in -Dmaven.repo.local=*) maven=\${option#*=};; esac; done
name=$(cat name)
for folder in "$maven" "$GRADLE_USER_HOME" "$GOCACHE"; do
  mkdir -p "$folder" && touch "$folder/$name" || exit 1
  test "$(ls "$folder")" = "$(printf 'base\\n%s\\n' "$name" | uniq)" || exit 1
done
`;

test("the gate and agents start from the baseline's Maven, Gradle and Go caches, and add nothing to them", async () => {
  const env = { ...scrubbedEnv(), NIGHTSHIFT_HOME: join(tempDir(), 'my state') };
  const settings = { checks: ['sh check.sh'], env: { MAVEN_OPTS: '-Xmx1g' } };
  const gate = await openGate({ 'check.sh': CHECK, name: 'base' }, settings, { env });
  expect(gate.baseline.runs).toMatchObject([{ result: 'green' }]);
  await lendCaches(gate.profile);
  const cwd = tempDir();
  const command = `echo task > name\n${CHECK}`;
  const job = await runShell(gate.profile, { id: 't1.agent', kind: 'agent', cwd, slot: 1, command, timeoutMs: 60_000 });
  expect(job.exitCode).toBe(0);
  for (const name of ['one', 'two'])
    expect((await gate.attempt({ name }, { prove: false })).receipt.runs).toMatchObject([{ result: 'green' }]);
});

test("reviews that run at once each have a copy of the baseline's Gradle home, which a later one uses again", async () => {
  const { profile } = await openGate({ 'check.sh': CHECK, name: 'base' }, { checks: ['sh check.sh'] });
  await lendCaches(profile);
  const command = `echo "$GRADLE_USER_HOME" > home; touch began; until [ -e go ]; do sleep 0.02; done
test -e "$GRADLE_USER_HOME/base"`;
  const start = async (id) => {
    const cwd = tempDir();
    const running = runShell(profile, { id, kind: 'agent', cwd, command, timeoutMs: 600_000 });
    await eventually(() => existsSync(join(cwd, 'began')));
    const end = async () => {
      writeFileSync(join(cwd, 'go'), '');
      expect((await running).exitCode).toBe(0);
    };
    return { home: readFileSync(join(cwd, 'home'), 'utf8'), end };
  };
  const reviews = await Promise.all(['t1.review', 't1.challenge', 't2.review'].map(start));
  await reviews[1].end();
  const later = await start('t2.challenge');
  for (const { end } of [reviews[0], reviews[2], later]) await end();
  expect(new Set(reviews.map(({ home }) => home)).size).toBe(3);
  expect(later.home).toBe(reviews[1].home);
});
