// Times the reference night on a cold service, and how soon the planner starts.
import { reference, wide } from './support/backlog.js';
import { floorOf } from './support/floor.js';
import { onStage, row } from './support/stage.js';

await onStage(async (stage) => {
  const cold = await stage.night(stage.repository(reference()));
  row('reference night, cold service', cold.seconds, floorOf(reference()), `${cold.agentRuns} agent runs`);
  row("start to the planner's launch, cold", cold.untilPlanner);
  row("start to the planner's launch, warm", (await stage.night(stage.repository(wide(1)))).untilPlanner);
});
