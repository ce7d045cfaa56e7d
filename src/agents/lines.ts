import { createReadStream } from 'node:fs';
import type { z } from 'zod';

const MAX_LINE_LENGTH = 64 * 1024 * 1024;

export interface Lines {
  lines: string[];
  /** The byte offset after them. */
  next: number;
  /** False for a last line with no newline yet, which comes alone. */
  whole: boolean;
}

/** A file's lines, a few thousand at a time. An overlong line is cut, and a missing file has none. */
export async function* readLines(path: string, start = 0, maxLength = MAX_LINE_LENGTH): AsyncGenerator<Lines> {
  let begun: Buffer[] = [];
  let begunBytes = 0;
  let next = start;
  try {
    for await (const chunk of createReadStream(path, { start }) as AsyncIterable<Buffer>) {
      const end = chunk.lastIndexOf(10);
      next += chunk.length;
      const rest = chunk.subarray(end + 1);
      if (end >= 0) {
        const text = Buffer.concat([...begun, chunk.subarray(0, end)]).toString();
        [begun, begunBytes] = [[], 0];
        yield { lines: text.split('\n'), next: next - rest.length, whole: true };
      }
      if (begunBytes < maxLength) begun.push(rest);
      begunBytes += rest.length;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  if (begunBytes > 0) yield { lines: [Buffer.concat(begun).toString()], next, whole: false };
}

/** The lines of a file that are events of a known shape. */
export async function* readEvents<T>(path: string, schema: z.ZodType<T>): AsyncGenerator<T> {
  for await (const { lines } of readLines(path)) {
    for (const line of lines) {
      const value = parseObject(line);
      const event = value && schema.safeParse(value).data;
      if (event) yield event;
    }
  }
}

export function parseObject(text: string): object | undefined {
  const trimmed = text.trim();
  if (!trimmed.startsWith('{')) return undefined;
  try {
    return JSON.parse(trimmed);
  } catch {
    return undefined;
  }
}
