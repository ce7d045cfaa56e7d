// Times the reference night on a cold service.
import { reference } from './support/backlog.js';
import { floorOf } from './support/floor.js';
import { onStage, row } from './support/stage.js';

await onStage(async (stage) => {
  const cold = await stage.night(stage.repository(reference()));
  row('reference night, cold service', cold.seconds, floorOf(reference()), `${cold.agentRuns} agent runs`);
});
