import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';

const MAX_LINE_LENGTH = 2000;
const TROUBLE = /\b(not ok|FAIL(ED|URES)?|[A-Za-z]*Error|error|ERROR|panicked|panic)\b|^\s*[●✖✕×]|^E {3}/;

/** Beyond this, only the two ends of an output are read. */
const MAX_READ_BYTES = 64 * 2 ** 20;
const END_BYTES = 2 ** 20;

export const isTooLongToRead = async (file: string): Promise<boolean> => (await stat(file)).size > MAX_READ_BYTES;

/** A file's lines without colour codes, each cut to a sane length, in constant memory. */
export async function* linesOf(file: string, separator = /\r?\n/): AsyncGenerator<string> {
  const clean = (line: string) => {
    const text = line.slice(0, MAX_LINE_LENGTH);
    return (text.includes('\x1b') ? stripVTControlCharacters(text) : text).trimEnd();
  };
  const { size } = await stat(file);
  for (const range of size > MAX_READ_BYTES ? [{ end: END_BYTES }, { start: size - END_BYTES }] : [{}]) {
    let rest = '';
    for await (const chunk of createReadStream(file, { encoding: 'utf8', ...range })) {
      const lines = (rest + chunk).split(separator);
      rest = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH);
      for (const line of lines) yield clean(line);
    }
    if (rest) yield clean(rest);
  }
}

export const showsTrouble = (line: string): boolean => TROUBLE.test(line);

/** At most about 10,000 characters: the first failures with the lines under them, then the end. */
export async function usefulOutput(file: string, failures: string[] = []): Promise<string> {
  // With named failures, those that the baseline had must not crowd out the new ones.
  const titles = failures.slice(0, 20).map((name) => name.split(/ › | > |::/).at(-1) ?? name);
  const matters = (line: string) =>
    titles.length > 0 ? titles.some((each) => line.includes(each)) : TROUBLE.test(line);
  const early: string[] = [];
  const last: { text: string; wanted: boolean }[] = [];
  let [room, lastSize, following] = [6000, 0, 0];
  for await (const line of linesOf(file)) {
    following = room > 0 && matters(line) ? 25 : following - 1;
    const text = line.slice(0, 400);
    last.push({ text, wanted: following > 0 });
    lastSize += text.length + 1;
    while (lastSize > 4000) {
      const dropped = last.shift() ?? { text: '', wanted: false };
      lastSize -= dropped.text.length + 1;
      const kept = dropped.wanted && room > 0 ? dropped.text : '…';
      if (kept === '…' && early.at(-1) === '…') continue;
      early.push(kept);
      room -= kept.length + 1;
    }
  }
  return [...early, ...last.map(({ text }) => text)].join('\n').trim();
}
