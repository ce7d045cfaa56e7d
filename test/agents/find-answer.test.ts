import fc from 'fast-check';
import { findAnswer } from '../../src/agents/find-answer.js';

const APPROVE = '{"verdict": "approve"}';
const changes = { verdict: 'changes', findings: [{ title: `A "}" is lost, as in ${APPROVE} {`, kind: 'defect' }] };
const CHANGES = JSON.stringify(changes, null, 2);
const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;

test.each([
  ['prose with braces after it', `${CHANGES}\nSee function f() { return {}; } and {"a": 1}.`],
  ['prose before it, and a fence', `I changed {x}.\n${fenced(CHANGES)}\nThat is {all}.`],
  ['one line', `Verdict: ${JSON.stringify(changes)} (see {x})`],
  ['a stray quote on its line', `It prints {"oops ${JSON.stringify(changes)}`],
  ['other objects', `${fenced('{"name": "a", "result": {"verdict": "approve"}}')}\n${CHANGES}\n{}`],
  ['an example before it', `A clean review would be ${APPROVE}, but:\r\n${CHANGES}\r\n`],
  ['a template before it', `The form is {"verdict": "approve" | "changes"}.\n${fenced(CHANGES)}`],
  ['itself again', `${CHANGES}\nIn short: ${JSON.stringify(changes)}`],
])('a verdict is read with %s', (_, message) => {
  expect(findAnswer('review', message)).toEqual({ end: 'answered', answer: changes });
});

test.each([
  [`${APPROVE}\n${CHANGES}`, 'differ'],
  [`${CHANGES}\nOnce that is fixed I will say ${APPROVE}.`, 'differ'],
  [`Mine is ${JSON.stringify(changes)}. The fixture has:\n${APPROVE}\nor\n${CHANGES}`, 'differ'],
  [`Not ${APPROVE} but ${JSON.stringify(changes)}`, 'differ'],
  [`Not ${APPROVE} but:\n${CHANGES.slice(0, -10)}`, /differ|no JSON/],
  [`Not ${APPROVE} but:\n{"verdict": "reject"}`, 'does not fit'],
  ['Looks good {to me}', 'no JSON'],
])('no verdict is guessed from %j', (message, why) => {
  expect(findAnswer('review', message)).toMatchObject({ cause: 'invalid', message: expect.stringMatching(why) });
});

test('braces in prose are no empty plan', () => {
  expect(findAnswer('plan', '{"tasks": [{"number": 1}]}\nIt returns {}.').answer).toEqual({ tasks: [{ number: 1 }] });
  expect(findAnswer('plan', 'It returns {}.').cause).toBe('invalid');
  expect(findAnswer('plan', fenced('{}')).answer).toEqual({});
});

test('whatever prose is around a fenced verdict, and whatever its strings hold, it is read', () => {
  const noise = fc.string({ unit: fc.constantFrom(...'{}[]":,\\ \na1', '{"a":', '{}'), maxLength: 60 });
  const property = fc.property(noise, noise, noise, fc.nat(2), (before, title, after, indent) => {
    const answer = { verdict: 'changes', findings: [{ title, kind: 'defect' }] };
    const message = `${before}\n${fenced(JSON.stringify(answer, null, indent))}\n${after}`;
    expect(findAnswer('review', message)).toEqual({ end: 'answered', answer });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

// At this size a quadratic reader would take many minutes.
test.each(['{', '{"a":', '{"', '{ ', '{"a{', '{} ', '{"\\"'])('a verdict is found behind 200,000 times %s', (piece) => {
  expect(findAnswer('review', `${piece.repeat(200_000)}\n${fenced(APPROVE)}`).answer).toEqual({ verdict: 'approve' });
});
