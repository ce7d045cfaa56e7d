import { kindOf } from '../domain/names.js';
import { stateOf } from '../domain/roster.js';
import type { Limit } from '../domain/task.js';
import type { TaskState } from '../domain/task-graph.js';
import type { Night } from '../night/night.js';
import { openObjective, proposeLevers } from '../objective/index.js';
import { offerIdeas } from './ideas.js';

/** The next tasks of a night that makes its own. With none, it has no more to make. */
export async function nextRound(night: Night): Promise<{ added: TaskState[]; limit?: Limit }> {
  const { record } = night.store;
  const { source } = night.opening.tonight;
  const waiting = () => record.tasks.filter(({ key, status }) => kindOf(key) && /todo|running/.test(status));
  await openObjective(night);
  // An attempt that died may have made them already.
  if (!source || waiting().length > 0) return { added: waiting().map((task) => stateOf(record, task, true)) };
  const limit = await (source.is === 'objective' ? proposeLevers(night, source) : offerIdeas(night, source));
  return { added: waiting().map((task) => stateOf(record, task, true)), limit };
}
