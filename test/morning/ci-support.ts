import { jest } from '@jest/globals';
import { withCi } from '../support/workflow-files.js';
import { morningAfter } from './support.js';

export const STACK = [{ files: { a: 'a\n' } }, { files: { b: 'b\n' }, on: 1 }];
export const states = ({ hub }) => hub.pulls.map(({ state }) => state);

afterEach(() => jest.restoreAllMocks());

/** A morning with this kind of CI, which ran in the night, and runs again only once `land` waits for it. */
export async function morningWithCi(kind, { tasks = STACK, result = undefined, world = {}, ran = true } = {}) {
  const { files, workflows } = withCi(kind, result);
  const morning = await morningAfter(tasks, { onBase: [files], world: { workflows, ...world } });
  const { hub, user } = morning;
  hub.actions.look();
  if (ran) hub.actions.start();
  for (const { head } of morning.tasks) hub.setCheck(head, { name: 'bot', state: 'success', status: true });
  user.hear = (line) => {
    if (!line.includes('waits for')) return;
    hub.actions.start();
    for (const pull of hub.pulls) hub.setCheck(pull.head, { name: 'bot', state: 'success', status: true });
  };
  return morning;
}

/** Each wait of `land` takes five minutes, in which nothing happens. */
export function letTimePass({ user }) {
  const now = Date.now;
  let passed = 0;
  jest.spyOn(Date, 'now').mockImplementation(() => now() + passed);
  user.hear = (line) => {
    if (line.includes('waits for')) passed += 300_000;
  };
}
