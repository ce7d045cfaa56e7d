import { estimate } from '../../src/agents/estimate.js';

const none = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

test.each([
  ['a listed model', 'gpt-5.4', 2.5, 15],
  ['a listed model whose long contexts cost more', 'gpt-6-astra', 10, 50],
  ['a model newer than the table, as the newest of its family', 'gpt-99.1-luna', 0.1, 0.5],
  ["a model under a cloud's name", 'us.anthropic.claude-sonnet-99-v1:0', 2, 10],
  ["a CLI's default model, as the dearest", '', 10, 50],
  ['an unknown model, as the dearest', 'homemade', 10, 50],
])('%s is priced', (_, model, input, output) => {
  expect(estimate(model, { ...none, input: 1e6 })).toBeCloseTo(input);
  expect(estimate(model, { ...none, output: 1e6 })).toBeCloseTo(output);
});
