import { posix } from 'node:path';
import type { Base } from './base.js';
import { resolveLinks } from './links.js';
import { isInSource } from './places.js';
import { reachOf } from './scripts.js';
import { isShellScript } from './shell.js';
import { importsOf, isInToolingFolder, isTooling } from './tooling.js';

const MOST_FILES = 200;
const MEASURES = /(^|[/._-])(measure\w*|bench\w*|metrics?|perf|evals?|evaluate|scor(e|er|ing)|timing)([/._-]|$)/i;
const RUNS_A_PACKAGE_SCRIPT = /\b(npm|pnpm|yarn|bun)\b/;

/** The files that do the measuring, as opposed to the product that they measure. */
export async function measureFiles(base: Base, measure: string): Promise<string[]> {
  const files = new Set<string>();
  const follow = async (command: string): Promise<void> => {
    const { paths, ran, folders } = await reachOf(base, [command]);
    const manifests = RUNS_A_PACKAGE_SCRIPT.test(command)
      ? [...folders].map((at) => posix.join(at, 'package.json'))
      : [];
    for (const path of [...paths, ...manifests]) add(path);
    for (const path of ran) if (MEASURES.test(path) || (await isTooling(base, path, true))) add(path);
  };
  const add = (path: string): void => {
    if (base.files.has(path) && files.size < MOST_FILES) files.add(path).add(resolveLinks(base.links, path) ?? path);
  };
  await follow(measure);
  for (const path of files) {
    const text = await base.text(path);
    if (isShellScript(path, text)) await follow(text);
    else for (const imported of importsOf(path, text)) if (isHelper(base, imported)) add(imported);
  }
  return [...files].sort();
}

const isHelper = (base: Base, path: string): boolean =>
  !isInSource(base.files, path) && (MEASURES.test(path) || isInToolingFolder(path));
