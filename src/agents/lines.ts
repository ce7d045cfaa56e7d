import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import type { z } from 'zod';
import { ifExists } from '../home/files.js';

const MAX_LINE_LENGTH = 64 * 1024 * 1024;

export interface Line {
  text: string;
  /** The byte offset after this line. */
  next: number;
  /** False for a last line with no newline yet. */
  whole: boolean;
}

/** A file's lines, one in memory at a time. An overlong line is cut, and a missing file has none. */
export async function* readLines(path: string, start = 0): AsyncGenerator<Line> {
  let parts: Buffer[] = [];
  let size = 0;
  let next = start;
  const take = (whole: boolean): Line => {
    next += size + Number(whole);
    const text = Buffer.concat(parts).toString();
    [parts, size] = [[], 0];
    return { text, next, whole };
  };
  try {
    for await (const chunk of createReadStream(path, { start }) as AsyncIterable<Buffer>) {
      for (let from = 0; from < chunk.length; ) {
        const newline = chunk.indexOf(10, from);
        const end = newline < 0 ? chunk.length : newline;
        if (size < MAX_LINE_LENGTH) parts.push(chunk.subarray(from, end));
        size += end - from;
        from = end + 1;
        if (newline >= 0) yield take(true);
      }
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  if (size > 0) yield take(false);
}

/** The lines of a file that are events of a known shape. */
export async function* readEvents<T>(path: string, schema: z.ZodType<T>): AsyncGenerator<T> {
  for await (const { text } of readLines(path)) {
    const value = parseObject(text);
    const event = value && schema.safeParse(value).data;
    if (event) yield event;
  }
}

/** The end of a file, trimmed. */
export async function readTail(path: string, bytes: number): Promise<string> {
  const file = await ifExists(open(path));
  if (!file) return '';
  try {
    const { size } = await file.stat();
    const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(size, bytes)), {
      position: Math.max(0, size - bytes),
    });
    return buffer.toString('utf8', 0, bytesRead).trim();
  } finally {
    await file.close();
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
