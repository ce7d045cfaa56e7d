import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { ifExists, ifPresent } from '../home/files.js';
import { isWithin } from '../jobs/launch.js';

/** One of the repository's own packages, installed among its dependencies. */
export interface LocalPackage {
  /** Its folder in `node_modules`, or its `.dist-info` folder. */
  path: string;
  /** It only points at the source. */
  editable?: boolean;
  /** The tracked folder that it is a copy of. */
  source?: string;
}

/** The folders in `node_modules` whose package.json is a tracked one, byte for byte. `installed` are plain files. */
export async function nodeCopies(dir: string, installed: string[], tracked: string[]): Promise<LocalPackage[]> {
  const sources = new Map<string, string>();
  for (const path of tracked)
    if (basename(path) === 'package.json' && (await ifPresent(join(dir, path)))?.isFile())
      sources.set(await readFile(join(dir, path), 'latin1'), dirname(path));
  const sizes = new Set([...sources.keys()].map(({ length }) => length));
  const copies: LocalPackage[] = [];
  for (const path of installed.filter((each) => /(^|\/)node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(each))) {
    const alike = sizes.has((await stat(join(dir, path))).size);
    const source = alike ? sources.get(await readFile(join(dir, path), 'latin1')) : undefined;
    if (source) copies.push({ path: dirname(path), source });
  }
  return copies;
}

const directUrlSchema = z.object({
  url: z.string(),
  dir_info: z.object({ editable: z.boolean().optional() }).optional(),
});

/** The Python packages that were installed from the checkout, or that hold one of the `read` modules. */
export async function pythonInstalls(dir: string, installed: string[], read: string[]): Promise<LocalPackage[]> {
  const records = installed.filter((path) => /site-packages\/[^/]+\.dist-info\/RECORD$/.test(path));
  const hashes = records.length > 0 ? await moduleHashes(dir, read) : new Set();
  const installs: LocalPackage[] = [];
  for (const path of records.map((record) => dirname(record))) {
    const text = await ifExists(readFile(join(dir, path, 'direct_url.json'), 'utf8'));
    const from = text === undefined ? undefined : directUrlSchema.parse(JSON.parse(text));
    if (from && isWithin(decodeURIComponent(from.url), decodeURIComponent(pathToFileURL(dir).href)))
      installs.push({ path, editable: from.dir_info?.editable });
    else if ((await readRecord(dir, path)).some(({ hash }) => hashes.has(hash))) installs.push({ path });
  }
  return installs;
}

/** The files that a Python package put into its environment. */
export async function installedFiles(dir: string, distInfo: string): Promise<string[]> {
  const environment = join(distInfo, '../../../..');
  const paths = (await readRecord(dir, distInfo)).map(({ path }) => join(dirname(distInfo), path));
  return paths.filter((path) => isWithin(path, environment));
}

async function readRecord(dir: string, distInfo: string): Promise<{ path: string; hash: string }[]> {
  const text = (await ifExists(readFile(join(dir, distInfo, 'RECORD'), 'utf8'))) ?? '';
  // Of the three fields, only the path can hold a comma, and is then quoted.
  return [...text.matchAll(/^"?(.+?)"?,([^,]*),\d*\r?$/gm)].map(([, path = '', hash = '']) => ({ path, hash }));
}

async function moduleHashes(dir: string, paths: string[]): Promise<Set<string>> {
  const hashes = new Set<string>();
  for (const path of paths.filter((each) => each.endsWith('.py'))) {
    const bytes = await ifExists(readFile(join(dir, path)));
    // Nearly every package has a blank module.
    if (bytes?.toString().trim()) hashes.add(`sha256=${createHash('sha256').update(bytes).digest('base64url')}`);
  }
  return hashes;
}
