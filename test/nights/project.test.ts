import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeOnLinux, isLinux } from '../support/linux.js';
import { eventually, prepareNight } from '../support/night.js';
import { beforeCleanup, makeRepo, tempDir, writeFiles } from '../support/repo.js';
import { story } from '../support/story.js';

/** A plain TCP server that takes a line and answers once `reply` has, and the shell text that sends it one. */
async function listen(reply = () => {}) {
  const server = createServer((socket) =>
    socket.once('data', async (line) => {
      await reply(String(line).trim().split(' '));
      socket.end('ok\n');
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  beforeCleanup(() => server.close());
  const { port } = server.address();
  return { port, send: (words) => `exec 3<>/dev/tcp/127.0.0.1/${port} && echo ${words} >&3 && read answer <&3` };
}

// Only Linux gives a job a plain connection to a port in `sandbox.ports`.
describeOnLinux('a project with generated code, a formatter, local files, a submodule and a database', () => {
  const services = join(tempDir(), 'services');
  const visits = [];
  const gate = { inside: 0, most: 0, holding: false, open: false };
  let night;
  let beside;

  beforeAll(async () => {
    const database = await listen(async ([who, name, port, held]) => {
      visits.push({ who, name, port, services: readFileSync(services, 'utf8') });
      if (who === 'agent') await eventually(() => visits.filter((visit) => visit.who === 'agent').length === 3);
      if (who.startsWith('reviewer')) await eventually(() => visits.filter((visit) => visit.who === who).length === 2);
      if (who !== 'check' || name === 'test_0') return;
      gate.most = Math.max(gate.most, ++gate.inside);
      gate.holding ||= Boolean(held);
      await (held ? eventually(() => gate.open) : sleep(300));
      gate.inside--;
    });
    const furnished = 'grep -q LOCAL .env.test && grep -q Sample vendor/lib/README.md';
    night = await prepareNight({
      github: true,
      todo: ['Change the schema', 'Write untidily', 'Wait in the gate'],
      files: { 'schema.txt': 'one\n', '.gitignore': '.env.test\n' },
      settings: {
        prepare: 'cp schema.txt generated.txt',
        format: 'for file; do case $file in *.loud) tr a-z A-Z < $file > $TMPDIR/f; cat $TMPDIR/f > $file;; esac; done',
        copy: ['.env.test'],
        env: { DATABASE: 'test_$NIGHTSHIFT_SLOT' },
        services: { up: `echo up >> ${services}`, down: `echo down >> ${services}` },
        sandbox: { ports: [database.port] },
        checks: [
          {
            run: `${database.send('check $DATABASE $PORT $(cat held 2>/dev/null)')} && ${furnished} && cmp schema.txt generated.txt`,
            exclusive: true,
          },
          { run: 'exit 9', where: 'ci' },
        ],
      },
      data: {
        visit: `${furnished} && ${database.send('agent $DATABASE $PORT')}`,
        review: database.send('reviewer$0 $DATABASE $PORT'),
      },
      agent: ({ step, number, write, sh, data }) => {
        if (step === 'review' || step === 'challenge') sh(`bash -c '${data.review}' ${number}`);
        if (step !== 'implement') return;
        sh(`bash -c '${data.visit}'`);
        write(['schema.txt', 'note.loud', 'held'][number - 1], 'two\n');
      },
    });
    night.git('-c', 'protocol.file.allow=always', 'submodule', 'add', makeRepo().origin, 'vendor/lib');
    night.git('commit', '-m', 'chore: add the library');
    night.git('push');
    writeFiles(night.repo, { '.env.test': 'LOCAL=1\n' });

    await night.start();
    await eventually(() => gate.holding);
    beside = await night.cli('doctor');
    beside.services = readFileSync(services, 'utf8');
    gate.open = true;
    await night.ended();
  });

  const changed = (number) => night.originGit('diff', '--name-only', 'main', night.task(number).branch).split('\n');
  const namesOf = (who) => visits.filter((visit) => visit.who === who).map(({ name }) => name);

  test('worktrees and the gate have the copied file and the submodule, and each task is done at its first try', () => {
    expect(night.statuses).toEqual(['done', 'done', 'done']);
    for (const number of [1, 2, 3]) expect(night.steps(number)).toEqual(['implement', 'review', 'challenge']);
  });

  test('code is generated for each commit, and neither it nor a copied file is committed', () => {
    expect(night.task(1).evidence).toBe('checked');
    expect(changed(1)).toEqual(['schema.txt', 'task-1.txt']);
  });

  test("the formatter's edits are kept", () => {
    expect(night.originGit('show', `${night.task(2).branch}:note.loud`)).toBe('TWO');
  });

  test('services are up for every job, and down afterwards', () => {
    expect(new Set(visits.map((visit) => visit.services))).toEqual(new Set(['up\n']));
    expect(readFileSync(services, 'utf8')).toBe('up\ndown\n');
  });

  test("a task's review and its challenge, which run at once, each have a slot that no other kind of job has", () => {
    const others = [...namesOf('agent'), ...namesOf('check')];
    for (const number of [1, 2, 3]) {
      const names = namesOf(`reviewer${number}`);
      expect(new Set(names).size).toBe(2);
      expect(names.filter((name) => others.includes(name))).toEqual([]);
    }
  });

  test('agents that run at once have a slot and a port each, and the gate has other slots', () => {
    expect(namesOf('agent').sort()).toEqual(['test_1', 'test_2', 'test_3']);
    expect(new Set(visits.filter(({ who }) => who === 'agent').map(({ port }) => Number(port))).size).toBe(3);
    expect(namesOf('check').filter((name) => namesOf('agent').includes(name))).toEqual([]);
  });

  test('an exclusive check runs one at a time', () => {
    expect(gate.most).toBe(1);
  });

  test('a check that is left to CI is listed as not verified', () => {
    expect(night.pull(1).body).toMatch(/exit 9.* is left to CI/);
  });

  test("doctor beside the night leaves its services and its gate's checkout alone", () => {
    expect(beside).toMatchObject({ exitCode: 0, services: 'up\n' });
    expect(night.task(3).receipt.runs.map(({ result }) => result)).toEqual(['green', 'green']);
  });
});

if (isLinux)
  story('a project whose tests the sandbox breaks', (scene) => {
    let night;
    let port;

    beforeAll(async () => {
      const database = await listen();
      port = database.port;
      const needs = `echo "\${LICENCE:?is not set}"`;
      night = await prepareNight({ todo: ['Add a file'], settings: { checks: [needs, database.send('hello')] } });
      night.env.LICENCE = 'from the shell';
    });

    scene('start refuses it before any task, and goes on with --force', async () => {
      const refused = await night.cli('start');
      expect(refused.exitCode).toBe(1);
      expect(refused.stderr).toMatch(/No check and no test passes[\s\S]*LICENCE[\s\S]*nightshift doctor.*--force/);
      await night.ended();
      expect(night.calls(1)).toEqual([]);
      await night.run('--force');
      expect(night.task(1)).toMatchObject({ status: 'done', evidence: 'unverified' });
    });

    scene('doctor prints one block, and with that pasted all passes', async () => {
      const { exitCode, stdout } = await night.cli('doctor');
      expect(exitCode).toBe(1);
      const block = stdout.split('same name:\n\n')[1];
      expect(block).toContain(`  ports:\n    - ${port}`);
      const file = join(night.repo, 'nightshift.yaml');
      writeFiles(night.repo, { 'nightshift.yaml': readFileSync(file, 'utf8').replace(/^sandbox:\n( .*\n)*/m, '') });
      appendFileSync(file, block);
      const again = await night.cli('doctor');
      expect([again.exitCode, again.stdout.match(/passes on the base/g).length]).toEqual([0, 2]);
    });
  });
