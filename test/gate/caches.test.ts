import { join } from 'node:path';
import { lendCaches } from '../../src/project/prepare-worktree.js';
import { runShell } from '../../src/project/shell.js';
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
