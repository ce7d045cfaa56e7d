// Times the reference night on a cold service. `--times N` multiplies every duration. `--beside` then times the same
// backlog with the @ai-hero/sandcastle package, which is installed on first use unless `--sandcastle FOLDER` names it.
// With `--dependencies`, Nightshift's setup installs 100 MB. sandcastle gets no such setup.
import { parseArgs } from 'node:util';
import { reference } from './support/backlog.js';
import { INSTALL } from './support/dependencies.js';
import { floorOf } from './support/floor.js';
import { findSandcastle, sandcastleFloor, timeSandcastle, versionOf } from './support/sandcastle.js';
import { onStage, row } from './support/stage.js';

const { values } = parseArgs({
  options: {
    times: { type: 'string' },
    beside: { type: 'boolean' },
    sandcastle: { type: 'string' },
    dependencies: { type: 'boolean' },
  },
  strict: false,
});
const times = Number(values.times ?? 1);
if (!(times > 0)) throw new Error(`--times is ${values.times}, and must be a number above 0.`);
const backlog = { ...reference(times), setup: values.dependencies ? [INSTALL] : undefined };
const given = typeof values.sandcastle === 'string' ? values.sandcastle : undefined;
const peer = values.beside || given ? await findSandcastle(given) : undefined;

let ours = 0;
await onStage(async (stage) => {
  const { seconds, agentRuns } = await stage.night(stage.repository(backlog));
  const label = `reference night${times === 1 ? '' : ` times ${times}`}, cold service`;
  row(label, seconds, floorOf(backlog), `${agentRuns} agent runs`);
  ours = seconds;
});
// On a stage of its own, so that our service has stopped.
if (peer)
  await onStage(async (stage) => {
    const { seconds, agentRuns } = await timeSandcastle(stage, peer, backlog);
    row(`the same with sandcastle ${versionOf(peer)}`, seconds, sandcastleFloor(backlog), `${agentRuns} agent runs`);
    console.log(`Nightshift is ${(seconds / ours).toFixed(2)} times as fast`);
  });
