import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readNotStarted } from '../../src/home/not-started.js';
import { connectClient } from '../../src/service/connect.js';
import { ensureService } from '../../src/service/ensure.js';
import { serviceFile } from '../../src/service/files.js';
import { handleOf } from '../../src/service/schedules.js';
import { eventually, nightshift, prepareNight } from '../support/night.js';
import { startReceiver } from '../support/receiver.js';
import { story } from '../support/story.js';

const HOUR = 3_600_000;
const ZONE = 'Asia/Kolkata';
const clock = (ms) => new Date(ms).toLocaleTimeString('sv', { timeZone: ZONE }).slice(0, 5);

story('a schedule', (scene) => {
  const due = Math.floor((Date.now() - HOUR) / 60_000) * 60_000;
  let night;
  let id;
  let hook;
  const notices = () => hook.requests.map(({ body }) => body);

  const schedule = async (...args) => {
    const env = { ...night.env, TZ: ZONE };
    const { stdout, stderr } = await nightshift(['schedule', ...args, '--json'], { env, cwd: night.repo });
    return stdout ? JSON.parse(stdout) : stderr;
  };
  async function withHandle(use) {
    const service = await ensureService(night.env);
    const client = await connectClient(service, night.env);
    return use(handleOf({ client, queue: service.queue }, id), client).finally(() => client.connection.close());
  }
  /** Has Temporal act as it does for a time that it missed, or for now. Gives what the start said. */
  const fire = (at) =>
    withHandle(async (handle, client) => {
      // Temporal's times are whole seconds, and a night of the same second counts as this one.
      if (night.record) await eventually(() => Date.now() > Date.parse(night.record.started) + 1000);
      const before = (await handle.describe()).info.recentActions.length;
      await (at ? handle.backfill({ start: new Date(at - 1000), end: new Date(at + 1000) }) : handle.trigger());
      const { action } = await eventually(async () => (await handle.describe()).info.recentActions[before]);
      return client.workflow.getHandle(action.workflow.workflowId).result();
    });

  beforeAll(async () => {
    hook = await startReceiver();
    night = await prepareNight({
      todo: ['Do this', 'Not this'],
      settings: { notify: { webhook: hook.url } },
      agent: async ({ step, until }) => void (step === 'implement' && (await until('go'))),
    });
  });

  scene(
    "is added in the shell's time zone, once for each time, and keeps that shell's environment to itself",
    async () => {
      expect(await schedule('add', '--at', '25:00')).toMatch(/time of day/);
      const first = await schedule('add', '--at', clock(due), '--days', 'sat');
      expect(new Date(first.next).toLocaleDateString('en', { timeZone: ZONE, weekday: 'short' })).toBe('Sat');
      const added = await schedule('add', '--at', clock(due), '--only', '1');
      id = added.id;
      expect(added).toMatchObject({ id: first.id, replaced: true, next: new Date(due + 24 * HOUR).toISOString() });
      expect(statSync(join(night.env.NIGHTSHIFT_HOME, 'schedules', `${id}.json`)).mode & 0o777).toBe(0o600);
      const { action, policies } = await withHandle((handle) => handle.describe());
      expect([action.args, policies.catchupWindow]).toEqual([[], 23 * HOUR]);
    },
  );

  scene('starts nothing a day late, and says so in `status`, beside the logs and in a notification', async () => {
    expect(await fire(due - 24 * HOUR)).toMatch(/did not start.*too late/s);
    const { stdout, stderr } = await night.cli('status');
    expect(stdout + stderr).toMatch(/did not start/);
    expect(readdirSync(join(night.repo, '.nightshift'))).toEqual(['NOT-STARTED.txt']);
    expect(night.git('status', '--porcelain')).not.toContain('.nightshift');
    expect(notices()).toEqual([expect.stringMatching(/could not start.*too late/)]);
  });

  scene('catches up an hour late, with its flags and its time zone', async () => {
    expect(await fire(due)).toBe('Started.');
    await night.until(({ underWay }) => underWay);
    expect(night.record.tasks.map(({ title }) => title)).toEqual(['Do this']);
    expect(night.log).toContain(clock(night.record.started));
    expect(await readNotStarted(night.repo, night.record.started)).toBeUndefined();
  });

  scene('respects the lease', async () => {
    expect(await fire()).toMatch(/already running/);
    expect((await night.cli('status')).stdout).toMatch(/did not start.*already running/s);
    night.raise('go');
    await night.ended();
    expect(night.statuses).toEqual(['done']);
  });

  scene('that finds nothing says so in a log and a notification', async () => {
    const earlier = night.record.id;
    expect(await fire()).toBe('Started.');
    await night.until((record) => record.id !== earlier && record.status === 'complete');
    await eventually(() => notices().at(-1).includes('no tasks'));
  });

  scene('is still told of when the settings themselves are broken', async () => {
    writeFileSync(join(night.repo, 'nightshift.yaml'), 'parallel: many\n');
    await fire();
    expect(notices().at(-1)).toMatch(/could not start.*parallel/);
    expect(readFileSync(join(night.repo, '.nightshift', 'NOT-STARTED.txt'), 'utf8')).toMatch(/Correct nightshift.yaml/);
  });

  scene("outlives Temporal's database, as the records do", async () => {
    await night.cli('service', 'stop');
    rmSync(serviceFile(night.env, 'temporal'), { recursive: true });
    await withHandle((handle) => eventually(() => handle.describe().catch(() => {})));
    expect(await schedule('list')).toMatchObject([{ id, repo: night.repo, at: clock(due), next: expect.any(String) }]);
    expect((await night.cli('status')).exitCode).toBe(0);
  });

  scene('is removed', async () => {
    expect(await schedule('remove', '../service/state')).toMatch(/no schedule/);
    expect(await schedule('remove')).toEqual({ removed: id });
    expect(await schedule('list')).toEqual([]);
    await expect(withHandle((handle) => handle.describe())).rejects.toThrow(/not found/i);
  });
});
