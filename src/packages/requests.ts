import { ZodError } from 'zod';
import { messageOf } from '../domain/refusal.js';
import { bounded, stepSignal } from '../home/current-step.js';
import { fetchThrough, proxyOf, rootCause } from '../home/fetch.js';
import type { Env } from '../home/paths.js';

/** Gives the body of a good answer, and throws on any other. */
export type Ask = (url: string, options?: { accept?: string; body?: object }) => Promise<Buffer>;

const MAX_BYTES = 64 * 1024 * 1024;

/** Requests to registries that all end by one deadline. They carry no credentials. */
export function askWithin(env: Env, deadlineMs: number): Ask {
  const send = fetchThrough(proxyOf(env));
  const deadline = AbortSignal.timeout(deadlineMs);
  const ask: Ask = async (url, { accept = '*/*', body } = {}) => {
    const response = await send(url, {
      method: body ? 'POST' : 'GET',
      headers: { accept, 'user-agent': 'nightshift', ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([deadline, stepSignal() ?? deadline]),
    });
    if (!response.ok) {
      await response.body?.cancel();
      throw new Error(`${new URL(url).host} answered ${response.status}`);
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error("the registry's answer was too large");
    }
    return Buffer.concat(chunks);
  };
  return (url, options) => bounded(ask(url, options), deadlineMs);
}

export function whyUnanswered(error: unknown): string {
  const { name, cause } = error as Error;
  if (name === 'TimeoutError') return 'the registry did not answer in time';
  if (name === 'SyntaxError' || error instanceof ZodError) return "the registry's answer could not be read";
  return cause ? `the registry could not be reached (${messageOf(rootCause(error))})` : messageOf(error);
}
