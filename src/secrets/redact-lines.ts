import { KEY_HEADER } from './find.js';
import type { Redactor } from './redact.js';

/** Longer than any private key. */
const KEY_LENGTH = 16 * 1024;
const MAX_HELD = 256 * 1024;

/** Redacts text of any length in pieces of whole lines. A private key is recognised only across its lines, so none is split. */
export async function* redactLines(redactor: Redactor, batches: AsyncIterable<string[]>): AsyncGenerator<string> {
  let held: string | undefined;
  for await (const lines of batches) {
    if (lines.length === 0) continue;
    held = held === undefined ? lines.join('\n') : `${held}\n${lines.join('\n')}`;
    const keyAt = held.slice(-KEY_LENGTH).search(KEY_HEADER);
    if (keyAt >= 0 && held.length < MAX_HELD) continue;
    // Among many keys, the cut comes before the last one.
    const cut = keyAt < 0 ? -1 : held.lastIndexOf('\n', [...held.matchAll(KEY_HEADER)].at(-1)?.index);
    yield redactor.text(cut < 0 ? held : held.slice(0, cut));
    held = cut < 0 ? undefined : held.slice(cut + 1);
  }
  if (held !== undefined) yield redactor.text(held);
}
