import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Violation } from '../domain/evidence.js';
import type { Content } from './contents.js';
import { isFixture } from './places.js';
import { show } from './wording.js';

/** Files with more conflict markers than the base's version had. */
export async function conflictMarkers(contents: Content[]): Promise<Violation[]> {
  const violations: Violation[] = [];
  for (const { path, bytes, earlier } of contents) {
    const count = countMarkers(path, bytes);
    if (count > 0 && count > countMarkers(path, await earlier()))
      violations.push({ kind: 'conflict-marker', path, text: `${show(path)} still holds merge conflict markers.` });
  }
  return violations;
}

const MARKER_OR_FENCE = /^(?:<{7} .*|>{7} .*|```|~~~)/gm;
const OUR_MERGE = /\b[0-9a-f]{40}\b|nightshift\//;

/** A fixture or a Markdown code block may show markers on purpose, unless they name a commit or one of our branches. */
function countMarkers(path: string, bytes: Buffer): number {
  const isMarkdown = /\.(mdx?|markdown)$/i.test(path);
  let fenced = false;
  let count = 0;
  for (const [line] of legacyHookDecode(bytes).matchAll(MARKER_OR_FENCE)) {
    if (line.length === 3) fenced = isMarkdown && !fenced;
    else if (OUR_MERGE.test(line) || !(fenced || isFixture(path))) count++;
  }
  return count;
}
