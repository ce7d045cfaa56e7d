import { outageKey } from '../../src/agents/name.js';
import { Ledger } from '../../src/night/ledger.js';
import { makeRepo } from '../support/repo.js';

const profile = makeRepo({ a: '' }, { origin: false }).profile();
const [sonnet, mistyped] = ['sonnet', 'opsu'].map((model) => ({ kind: 'claude', model }));

test.each([
  ['limit', true],
  ['login', true],
  ['missing', false],
])("one model's outage for a %s holds for the same CLI's others: %s", async (cause, holds) => {
  const outage = { cause, message: '', retryAt: '2999-01-01T00:00:00Z' };
  const ledger = new Ledger(profile, { [outageKey(mistyped, cause)]: outage }, {});
  expect(await ledger.outageOf(mistyped)).toEqual(outage);
  expect(await ledger.outageOf(sonnet, 'implement')).toEqual(holds ? outage : undefined);
});
