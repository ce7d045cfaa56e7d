import { morningWithCi, states } from './ci-support.js';

// ci.slow.ts has the other kinds of CI.
test.each(['only into main', 'once ready'])('with CI %s, a child is tested before it can merge', async (kind) => {
  const morning = await morningWithCi(kind, { result: ({ number }) => (number === 2 ? 'failure' : 'success') });
  expect((await morning.land()).stopped?.cause).toMatch(/^CI failed on \S+\/2: test\.$/);
  expect(states(morning)).toEqual(['merged', 'open']);
});
