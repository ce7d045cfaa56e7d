import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { nightDir, repoIdOf } from '../../src/home/paths.js';
import { describeOnLinux } from '../support/linux.js';
import { prepareNight, runNight } from '../support/night.js';
import { tempDir } from '../support/repo.js';
import { inTerminal } from '../support/terminal.js';

// The usual scripted agent needs `sandbox.write`, under which no build is shared.
const AGENT = `request=$(cat)
case $request in
  *'"step":"implement"'*) echo new > source; echo '{"outcome":"complete","commit":"feat: renew"}' ;;
  *'"step":"review"'* | *'"step":"challenge"'*)
    grep -q new out/built && test ! -e AGENTS.md && test -z "$(find .codex -type f)" && echo spoilt > out/built && echo '{"verdict":"approve"}' ;;
  *) echo '{}' ;;
esac`;

// The second name is not UTF-8.
const INSTRUCT = `touch AGENTS.md; mkdir .codex; touch "$(printf '.codex/caf\\351.md')"`;

describeOnLinux('less work', () => {
  test('after `doctor`, a night builds one tree once, for its checks and both of its reviews', async () => {
    const night = await prepareNight({
      todo: ['Renew it'],
      files: { source: 'old\n', 'agent.sh': AGENT, '.gitignore': 'out\n' },
    });
    const agent = { kind: 'command', run: ['sh', 'agent.sh'] };
    const settings = {
      agents: { implementer: agent, reviewer: agent },
      prepare: `mkdir -p out; cp source out/built; if grep -q new source; then ${INSTRUCT}; fi; echo built-now`,
      checks: 'cmp source out/built',
    };
    writeFileSync(join(night.repo, 'nightshift.yaml'), stringify(settings));
    expect((await night.cli('doctor')).exitCode).toBe(0);
    await night.run();
    expect(night.task(1)).toMatchObject({ status: 'done', evidence: 'checked', reviewsPending: false });
    expect(night.log).toContain('The baseline is the one that ran on this commit');
    const place = { home: night.env.NIGHTSHIFT_HOME, repoId: repoIdOf(night.repo), nightId: night.record.id };
    const jobs = join(nightDir(place), 'jobs');
    const ran = readdirSync(jobs).filter((id) => !id.startsWith('.'));
    expect(ran.filter((id) => /^t1\..*\d-(review|challenge)$/.test(id))).toHaveLength(2);
    expect(ran.filter((id) => readFileSync(join(jobs, id, 'stdout'), 'utf8').includes('built-now'))).toHaveLength(1);
  });

  test('`retry` gives the terminal back while a new baseline runs, and is carried out after it', async () => {
    const signs = tempDir();
    const night = await runNight({
      todo: ['Try it'],
      agent: ({ step, nth }) =>
        step === 'implement' && nth === 1
          ? { outcome: 'blocked', blocker: { symptom: 'Not now.', needs: 'Another try.' } }
          : undefined,
    });
    await night.closed();
    night.configure({ checks: [`until test -e ${signs}/go; do sleep 0.1; done`], sandbox: { read: [signs] } });
    const { stdout, exitCode } = await inTerminal(night, 'retry', '1').ended;
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('takes it up once its baseline has run')]);
    writeFileSync(join(signs, 'go'), '');
    await night.until(({ tasks }) => tasks[0].status === 'done');
    await night.closed();
  });
});
