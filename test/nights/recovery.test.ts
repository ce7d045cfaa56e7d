import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { taskWorkflowId } from '../../src/domain/task.js';
import { signal } from '../../src/home/identity.js';
import { connectClient } from '../../src/service/connect.js';
import { ensureService } from '../../src/service/ensure.js';
import { serviceStatus } from '../../src/service/status.js';
import { describeOnLinux } from '../support/linux.js';
import { eventually, prepareNight } from '../support/night.js';
import { expectNoStrays, processesOf, reboot, runnersOf, servicePids } from '../support/processes.js';
import { story } from '../support/story.js';

// Its first run for each task leaves a file and a child, and talks until the test lets it go on.
async function patient({ step, number, nth, write, sh, raised, sleep }) {
  if (step !== 'implement' || raised('go')) return;
  write(`early-${number}.txt`, `run ${nth}\n`);
  sh('setsid sleep 600 >/dev/null 2>&1 &');
  while (!raised('go')) await sleep(200, console.error('working'));
}

const atWork = async (night, count) => {
  await night.start();
  await eventually(async () => (await processesOf(night, night.root)).filter(isChild).length === count);
  await night.until(({ tasks }) => tasks.filter(({ worktree }) => worktree).length === count);
};
const isChild = ({ command }) => command.startsWith('sleep 600');

async function withClient({ env }, use) {
  const client = await connectClient(await ensureService(env), env);
  return use(client).finally(() => client.connection.close());
}

describeOnLinux('recovery', () =>
  story('two repositories on one service', (scene) => {
    let world;
    let doomed;

    beforeAll(async () => {
      const settings = { limits: { silence: '12s' } };
      const todo = ['Lose the worktree', 'Meet a push', 'Meet an outage', 'Fail for good'];
      world = await prepareNight({ github: true, todo, settings, agent: patient });
      doomed = await prepareNight({ todo: ['End alone', 'End with the night'], settings, agent: patient });
      world.git('branch', 'nightshift/fail-for-good/in-its-way');
      await Promise.all([atWork(world, 3), atWork(doomed, 2)]);
    });

    // A test that fails must leave no agent waiting.
    afterAll(() => reboot(world.env));

    scene(
      'a sleep longer than the heartbeat and the silence limit starts no second agent, and is reported',
      async () => {
        const jobs = [...(await processesOf(world)), ...(await processesOf(doomed))].map(({ pid }) => pid);
        const runners = runnersOf(world.env);
        expect(runners).toHaveLength(5);
        const pids = [...(await servicePids(world.env)), ...runners, ...jobs];
        for (const pid of pids) signal(pid, 'SIGSTOP');
        await sleep(17_000);
        for (const pid of pids) signal(pid, 'SIGCONT');

        await world.until(({ asleepMs }) => asleepMs > 15_000);
        // Time for any step that missed its heartbeat to be tried again.
        await sleep(3000);
        expect(runnersOf(world.env)).toEqual(runners);
        expect(world.steps(1)).toEqual(['implement']);
        expect(world.log).toMatch(/asleep|slept/);
      },
    );

    scene('Terminate on a task ends its processes and nothing else', async () => {
      const id = taskWorkflowId(doomed.record.temporal.workflowId, doomed.task(1).slug);
      await withClient(doomed, (client) => client.workflow.getHandle(id).terminate());
      await doomed.until(({ tasks }) => tasks[0].status === 'stopped');
      expect((await processesOf(doomed, doomed.root)).filter(isChild)).toHaveLength(1);
      expect(doomed.task(2).status).toBe('running');
    });

    scene('Terminate on a night leaves no process, keeps the work and finishes the log', async () => {
      await withClient(doomed, (client) => client.workflow.getHandle(doomed.record.temporal.workflowId).terminate());
      await doomed.closed();
      expect(doomed.record).toMatchObject({ status: 'stopped', endedBy: 'a termination in Temporal' });
      expect(doomed.statuses).toEqual(['stopped', 'stopped']);
      expect(doomed.git('show', `${doomed.task(2).branch}:early-2.txt`)).toBe('run 1');
      expect(await processesOf(doomed, doomed.root)).toEqual([]);
      expect(runnersOf(world.env)).toHaveLength(3);
    });

    scene(
      'after a reboot `status` is enough: the agents go on in their worktrees, and the restart is recorded',
      async () => {
        await reboot(world.env);
        expect((await serviceStatus(world.env)).running).toBe(false);
        await world.cli('status');
        await eventually(() => world.calls().filter(({ job }) => job.endsWith('implement.2')).length === 3);
        await world.until(({ restarts }) => restarts?.length === 1);
      },
    );

    scene('after `service stop` the agents go on, and a command that needs the service brings it back', async () => {
      await eventually(async () => (await processesOf(world, world.root)).filter(isChild).length === 3);
      const runners = runnersOf(world.env);
      await world.cli('service', 'stop');
      expect((await world.cli('pause')).exitCode).toBe(0);
      await world.until(({ status }) => status === 'paused');
      await world.cli('resume');
      expect(runnersOf(world.env)).toEqual(runners);
    });

    let theirs;
    scene('the world does not hold still', async () => {
      const { hub } = world;
      rmSync(world.task(1).worktree, { recursive: true });
      theirs = world.git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', 'feat: my own idea');
      world.git('push', 'origin', `${theirs}:refs/heads/${world.task(2).branch}`);
      hub.fail('pulls/list', { status: 502, times: 2 });
      hub.rateLimit('pulls/create', 1);
      hub.fail('pulls/create', { drop: true });
      const dropping = createServer((socket) => socket.resetAndDestroy()).unref();
      await once(dropping.listen(0, '127.0.0.1'), 'listening');
      world.git('config', 'remote.origin.pushurl', `http://127.0.0.1:${dropping.address().port}/project.git`);
      world.raise('go');
      const id = taskWorkflowId(world.record.temporal.workflowId, world.task(3).slug);
      await withClient(world, (client) =>
        eventually(async () => {
          const { pendingActivities } = (await client.workflow.getHandle(id).describe()).raw;
          return pendingActivities.some(({ lastFailure }) => lastFailure?.message.includes('Could not push'));
        }),
      );
      world.git('config', '--unset', 'remote.origin.pushurl');
      dropping.close();
      await world.ended();
    });

    scene('a worktree that was deleted under its agent is made again', () => {
      expect(world.task(1).status).toBe('done');
      expect(world.originGit('ls-tree', '--name-only', world.task(1).branch)).toContain('task-1.txt');
    });

    scene('a branch that the user pushed to keeps their commit, and ours stays in the worktree', () => {
      expect(world.originGit('rev-parse', world.task(2).branch)).toBe(theirs);
      expect(world.record.needsYou).toContainEqual(
        expect.objectContaining({ task: 2, text: expect.stringMatching(/push/) }),
      );
      expect(existsSync(`${world.task(2).worktree}/task-2.txt`)).toBe(true);
    });

    scene('a step that always fails blocks its task in the end', () => {
      expect(world.record.blockers).toMatchObject([{ task: 4, symptom: expect.stringContaining('cannot lock ref') }]);
    });

    scene('a dropped network, 502s, a rate limit and a lost answer are waited out, with one PR each', async () => {
      expect(world.hub.pulls.map(({ url }) => url).sort()).toEqual([world.task(1).pr, world.task(3).pr].sort());
      expect(world.hub.requests.filter((id) => id === 'pulls/create')).toHaveLength(3);
      expect(world.originGit('show', `${world.task(3).branch}:early-3.txt`)).toBe('run 2');
      await expectNoStrays(world);
    });
  }),
);
