// Times a wide backlog of sleeping agents on one worker and on three, of two slots each.
import { join } from 'node:path';
import { execa } from 'execa';
import { wide } from './support/backlog.js';
import { BIN, onStage, row } from './support/stage.js';

const backlog = { ...wide(24, 15, 2), parallel: 2 };

await onStage(async (stage) => {
  await stage.cli(stage.root, 'service', 'start');
  const one = await stage.night(stage.repository(backlog));
  row('24 tasks, one worker', one.seconds);

  const repo = stage.repository(backlog);
  const { address } = await stage.service();
  const guests = await Promise.all(
    ['second', 'third'].map(async (name) => {
      const clone = join(stage.root, name, 'project');
      const env = { ...stage.env, NIGHTSHIFT_HOME: join(stage.root, name, 'state'), TEMPORAL_ADDRESS: address };
      await execa('git', ['clone', '-q', join(repo, '..', 'origin.git'), clone]);
      const guest = execa(process.execPath, [BIN, 'worker', '--repo', clone], { env, extendEnv: false, reject: false });
      await new Promise((ready) =>
        guest.stderr.on('data', (text) => String(text).includes('waits for a night') && ready(true)),
      );
      return { guest };
    }),
  );
  const three = await stage.night(repo).finally(() => guests.map(({ guest }) => guest.kill()));
  row('24 tasks, three workers', three.seconds, undefined, `${(one.seconds / three.seconds).toFixed(2)} times as fast`);
});
