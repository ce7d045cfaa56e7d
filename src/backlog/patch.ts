import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { LINE_BREAK, type TextFile } from './file.js';
import type { Edit } from './shapes/entry.js';

export interface Patch {
  start: number;
  end: number;
  bytes: Buffer;
}

/** Gives the function that turns an edit of the text into one of the bytes, if the bytes there are what it expects. */
export function createLocator({ bytes, lines }: TextFile): (edit: Edit) => Patch | undefined {
  const encoding = getBOMEncoding(bytes);
  const wide = encoding?.startsWith('utf-16');
  const encode = (text: string): Buffer => encodeLike(bytes, text);
  const units = wide ? new TextDecoder(encoding ?? '', { ignoreBOM: true }).decode(bytes) : bytes.toString('latin1');
  const breaks = [...units.matchAll(LINE_BREAK)].map((match) => (match.index + match[0].length) * (wide ? 2 : 1));
  const starts = [encoding ? encode('\ufeff').length : 0, ...breaks];
  return ({ line, column, from, to }) => {
    const before = lines[line]?.slice(0, column) ?? '';
    const expected = encode(before + from);
    const lineStart = starts[line] ?? 0;
    const end = lineStart + expected.length;
    if (!bytes.subarray(lineStart, end).equals(expected)) return undefined;
    return { start: lineStart + encode(before).length, end, bytes: encode(to) };
  };
}

export function applyPatches(bytes: Buffer, patches: Patch[]): Buffer {
  const sorted = patches.toSorted((a, b) => a.start - b.start);
  const pieces = sorted.flatMap((patch, index) => [
    bytes.subarray(sorted[index - 1]?.end ?? 0, patch.start),
    patch.bytes,
  ]);
  return Buffer.concat([...pieces, bytes.subarray(sorted.at(-1)?.end)]);
}

/** Text in the encoding that a file has. */
export function encodeLike(file: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(file);
  const encoded = Buffer.from(text, encoding?.startsWith('utf-16') ? 'utf16le' : 'utf8');
  return encoding === 'utf-16be' ? encoded.swap16() : encoded;
}
