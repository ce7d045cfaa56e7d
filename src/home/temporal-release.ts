import { createHash } from 'node:crypto';
import { chmod, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { messageOf } from '../domain/refusal.js';
import { fetchThrough, proxyOf, rootCause } from './fetch.js';
import type { Env } from './paths.js';

const VERSION = '1.7.0';

/** By platform. A new version needs each of them anew, from its release's checksums.txt. */
const CHECKSUMS: Record<string, string> = {
  darwin_amd64: 'a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
  darwin_arm64: '88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
  linux_amd64: '8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
  linux_arm64: 'f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
};

interface Release {
  url: string;
  sha256: string;
}

export function temporalRelease({ platform, arch }: { platform: string; arch: string } = process): Release {
  const name = `${platform}_${arch === 'x64' ? 'amd64' : arch}`;
  const sha256 = CHECKSUMS[name];
  if (!sha256) throw new Error(`No checksum is known for Temporal on ${name}, so it is not downloaded.`);
  const file = `temporal_cli_${VERSION}_${name}.tar.gz`;
  return { url: `https://github.com/temporalio/cli/releases/download/v${VERSION}/${file}`, sha256 };
}

/** Unpacks the `temporal` program into a folder. Nothing is written unless the archive has the release's checksum. */
export async function downloadTemporal(folder: string, { url, sha256 }: Release, env: Env): Promise<void> {
  const archive = await download(url, env).catch((error) => {
    throw new Error(`${url} could not be fetched: ${messageOf(rootCause(error))}`);
  });
  const found = createHash('sha256').update(archive).digest('hex');
  if (found !== sha256) throw new Error(`${url} has the SHA-256 ${found}, not ${sha256}, so it was not installed.`);
  await mkdir(folder, { recursive: true });
  await execa('tar', ['-xzf', '-', '-C', folder, 'temporal'], { input: archive });
  await chmod(join(folder, 'temporal'), 0o755);
}

async function download(url: string, env: Env): Promise<Uint8Array> {
  const response = await fetchThrough(proxyOf(env))(url, { signal: AbortSignal.timeout(15 * 60_000) });
  if (!response.ok) throw new Error(`it answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
