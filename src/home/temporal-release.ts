import { chmod, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { execa } from 'execa';
import { z } from 'zod';

const version = 'v1.7.0';
const releaseSchema = z.object({ archiveUrl: z.url() });

/** Unpacks the `temporal` program into a folder, from the download service that Temporal's own SDKs ask. */
export async function downloadTemporal(folder: string, origin = 'https://temporal.download'): Promise<void> {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const release = await get(`${origin}/cli/${version}?platform=${process.platform}&arch=${arch}&format=tar.gz`);
  const { body } = await get(releaseSchema.parse(await release.json()).archiveUrl);
  await mkdir(folder, { recursive: true });
  await execa('tar', ['-xzf', '-', '-C', folder, 'temporal'], { input: Readable.from(body ?? []) });
  await chmod(join(folder, 'temporal'), 0o755);
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(15 * 60_000) }).catch(() => undefined);
  if (response?.ok) return response;
  throw new Error(`${url} ${response ? `answered ${response.status}` : 'could not be reached'}.`);
}
