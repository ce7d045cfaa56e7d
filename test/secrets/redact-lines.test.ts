import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { createRedactor } from '../../src/secrets/redact.js';
import { redactLines } from '../../src/secrets/redact-lines.js';
import { makeRepo } from '../support/repo.js';

test('text is redacted in pieces as it is whole, wherever they are cut, and no piece grows large', async () => {
  const redactor = createRedactor(makeRepo(undefined, { origin: false }).profile());
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-521' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).trim();
  const part = fc.constantFrom(key, '', 'a line', 'words '.repeat(4000), Array(1500).fill(key).join('\n'));
  const property = fc.asyncProperty(
    fc.array(part, { minLength: 1, maxLength: 5 }),
    fc.nat(500),
    async (parts, more) => {
      const lines = parts.join('\n').split('\n');
      const length = lines.length > 100 ? 100 + more : 1 + (more % 7);
      async function* batches() {
        for (let at = 0; at < lines.length; at += length) yield lines.slice(at, at + length);
      }
      const sizes = [];
      const measuring = { text: (text) => sizes.push(text.length) && redactor.text(text) };
      const pieces = [];
      for await (const piece of redactLines(measuring, batches())) pieces.push(piece);
      expect(pieces.join('\n')).toBe(redactor.text(lines.join('\n')));
      expect(Math.max(...sizes)).toBeLessThan(400_000);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 12 });
});
