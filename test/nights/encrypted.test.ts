import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import { NO_KEY } from '../../src/domain/keyless.js';
import { repoIdOf } from '../../src/home/paths.js';
import { serverPorts, temporalPorts } from '../../src/jobs/policy/temporal-ports.js';
import { connectClient } from '../../src/service/connect.js';
import { readState } from '../../src/service/files.js';
import { hasLsof, withExposedPorts } from '../support/exposed.js';
import { eventually, prepareNight, serviceEnv } from '../support/night.js';
import { holding, holdsOn, noted, reaches, signal, temporal } from '../support/steering.js';
import { story } from '../support/story.js';
import { openWebUi } from '../support/web-ui.js';

const PLANTED = { is: 'add', text: 'Be planted' };
const plain = (...values) => ({ payloads: values.map((value) => defaultPayloadConverter.toPayload(value)) });

story('a night on a server that other accounts can reach', (scene) => {
  let night;
  let service;
  let workflowId;
  /** Temporal's own client, with no key. */
  let stranger;
  let owner;
  let ui;
  const eventsOf = async (id) => (await stranger.workflow.getHandle(id).fetchHistory()).events;
  const failureOf = (id) =>
    owner.workflow
      .getHandle(id)
      .result()
      .catch(({ cause }) => cause.message);

  beforeAll(async () => {
    night = await prepareNight({
      env: await withExposedPorts(serviceEnv()),
      todo: ['Add the parser\n  It reads zebra stripes.', 'Rename things', 'Be answered for', 'Wait for a slot'],
      settings: { parallel: 3 },
      agent: holdsOn,
    });
    await night.start();
    ({ workflowId } = night.record.temporal);
    ({ service } = await readState(night.env));
    stranger = new Client({ connection: await Connection.connect({ address: service.address }) });
    owner = await connectClient(service, night.env);
    await Promise.all([1, 2, 3].map((number) => holding(night, number)));
  });
  afterAll(() => Promise.all([stranger?.connection.close(), owner?.connection.close(), ui?.close()]));

  scene("the owner's request is carried out, with a key that only they can read", async () => {
    expect((await night.cli('add', 'Feed the okapi')).stdout).toContain('Added as task 5');
    expect(statSync(join(night.env.NIGHTSHIFT_HOME, 'key')).mode & 0o777).toBe(0o600);
  });

  scene('a request without the key is refused, and so is a copy of one that had it', async () => {
    const handle = stranger.workflow.getHandle(workflowId);
    await handle.signal('request', { id: 'planted', request: PLANTED });
    await handle.signal('internal', { nightId: night.record.id, message: { type: 'join', queue: 'theirs', slots: 9 } });
    const { input } = (await eventsOf(workflowId)).find((event) => event.workflowExecutionUpdateAcceptedEventAttributes)
      .workflowExecutionUpdateAcceptedEventAttributes.acceptedRequest;
    for (const sent of [input, { name: 'followUp', args: plain(PLANTED) }]) {
      const { outcome } = await stranger.workflowService.updateWorkflowExecution({
        namespace: 'default',
        workflowExecution: { workflowId },
        waitPolicy: { lifecycleStage: 3 },
        request: { meta: { updateId: randomUUID() }, input: sent },
      });
      expect(outcome.failure).toBeTruthy();
    }
    const { tasks, ignored } = await owner.workflow.getHandle(workflowId).query('status');
    expect(tasks).toHaveLength(5);
    expect(ignored).toEqual([expect.stringContaining('request'), expect.stringContaining('internal')]);
  });

  scene('no workflow starts without the key, nor from a copy of an input', async () => {
    const taskId = `${workflowId}/rename-things`;
    const start = async (id, name, input) => {
      await stranger.workflowService.startWorkflowExecution({
        ...{ namespace: 'default', workflowId: id, workflowType: { name }, input, requestId: randomUUID() },
        taskQueue: { name: service.queue },
      });
      return failureOf(id);
    };
    const inputOf = async (id) => (await eventsOf(id))[0].workflowExecutionStartedEventAttributes.input;
    const [nightInput, taskInput] = await Promise.all([inputOf(workflowId), inputOf(taskId)]);
    await signal(night, 'pause');
    await signal(night, 'skip', '2');
    await reaches(night, 2, 'skipped');
    await owner.workflow.getHandle(taskId).result();
    const calls = night.calls().length;

    await stranger.workflow.start('night', { workflowId: 'plain', taskQueue: service.queue, args: [{ night: {} }] });
    expect(await failureOf('plain')).toBe(NO_KEY);
    expect(await start('empty', 'night')).toBe(NO_KEY);
    expect(await start('copied', 'night', nightInput)).toBe(NO_KEY);
    expect(await start(taskId, 'task', taskInput)).toBe(NO_KEY);
    expect(night.calls()).toHaveLength(calls);
  });

  scene("a step that a stranger's workflow asks for is refused", async () => {
    const [namespace, taskQueue] = ['default', { name: 'theirs' }];
    await stranger.workflow.start('theirs', { workflowId: 'theirs', taskQueue: taskQueue.name });
    const { taskToken } = await stranger.withDeadline(Date.now() + 120_000, () =>
      stranger.workflowService.pollWorkflowTaskQueue({ namespace, taskQueue }),
    );
    const place = { repoId: repoIdOf(night.repo), nightId: night.record.id };
    const scheduleActivityTaskCommandAttributes = {
      activityId: '1',
      activityType: { name: 'takeRequest' },
      taskQueue: { name: service.queue },
      input: plain(place, 'planted', PLANTED),
      startToCloseTimeout: { seconds: 600 },
    };
    const commands = [{ commandType: 1, scheduleActivityTaskCommandAttributes }];
    await stranger.workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
    const hasEnded = (event) => event.activityTaskFailedEventAttributes ?? event.activityTaskCompletedEventAttributes;
    expect(await eventually(async () => (await eventsOf('theirs')).find(hasEnded))).toHaveProperty(
      'activityTaskFailedEventAttributes.failure.applicationFailureInfo.nonRetryable',
      true,
    );
  });

  scene("an answer that a stranger gives in an agent's place spoils its task, and is read by nobody", async () => {
    const id = `${workflowId}/be-answered-for`;
    const { pendingActivities } = (await stranger.workflow.getHandle(id).describe()).raw;
    const { activityId } = pendingActivities.find(({ activityType }) => activityType.name === 'askAgent');
    await stranger.activity.complete({ workflowId: id, activityId }, { answer: { summary: PLANTED.text } });
    await reaches(night, 3, 'blocked');
    expect(JSON.stringify(night.record.blockers)).toContain(NO_KEY);
  });

  scene('a schedule that is triggered starts nothing', async () => {
    await night.cli('schedule', 'add', '--at', new Date(Date.now() + 12 * 3_600_000).toTimeString().slice(0, 5));
    const scheduleId = await eventually(async () => {
      for await (const schedule of stranger.schedule.list()) return schedule.scheduleId;
    });
    const handle = stranger.schedule.getHandle(scheduleId);
    await handle.trigger();
    const { action } = await eventually(async () => (await handle.describe()).info.recentActions[0]);
    expect(await owner.workflow.getHandle(action.workflow.workflowId).result()).toContain('It is not due');
  });

  scene("Temporal's CLI reads payloads through the codec endpoint that `service status` gives", async () => {
    const answer = await temporal(night, 'query', '-w', workflowId, '--name', 'status');
    expect(JSON.stringify(answer)).toContain('Feed the okapi');
  });

  scene("that endpoint serves any page that knows its address, and the Web UI's serves no other page", async () => {
    const ask = (url) =>
      fetch(`${url}/decode`, { method: 'POST', headers: { origin: 'https://ui.example' }, body: '{"payloads": []}' });
    expect((await ask(service.codec)).headers.get('access-control-allow-origin')).toBe('*');
    expect((await ask(`${service.ui}/codec`)).status).toBe(403);
    expect((await ask(`${service.ui}/codec-${'0'.repeat(32)}`)).status).toBe(403);
  });

  if (hasLsof)
    scene("the ports between the server's own parts are known, so that a job can be kept from them", async () => {
      const profile = { home: night.env.NIGHTSHIFT_HOME, env: {} };
      const named = temporalPorts(profile);
      expect((await serverPorts(profile)).filter((port) => !named.includes(port))).toHaveLength(3);
    });

  if (process.env.CHROMIUM)
    scene('the Web UI shows what is encrypted, and steers the night', async () => {
      ui = await openWebUi(night.record.temporal.ui);
      await ui.shows('Setup and baseline', '1 Add the parser');
      await ui.page.getByText(night.record.id).first().waitFor();
      expect(await ui.details('Task 1 Add the parser')).toContain('Task 5 Feed the okapi');
      await ui.sendSignal('skip', '"wait-for-a-slot"');
      await reaches(night, 4, 'skipped');
    });

  scene('the night ends as any other, and its histories hold none of its words', async () => {
    await signal(night, 'skip', '4');
    await signal(night, 'resume');
    await noted(night, 'Resumed');
    for (const number of [1, 5]) night.raise(`go-${number}`);
    await night.ended();
    expect(night.statuses).toEqual(['done', 'skipped', 'blocked', 'skipped', 'done']);
    expect(JSON.stringify([night.record, night.calls()])).not.toContain(PLANTED.text);
    const folder = join(night.env.NIGHTSHIFT_HOME, 'service', 'temporal');
    const stored = ['nights.db', 'nights.db-wal'].map((name) => readFileSync(join(folder, name), 'latin1')).join();
    expect(stored).toContain('add-the-parser');
    const words = ['Add the parser', 'zebra', 'Feed the okapi', 'Setup and baseline', NO_KEY];
    expect(words.filter((text) => stored.includes(text))).toEqual([]);
  });
});
