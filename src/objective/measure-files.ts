import type { Base } from '../boundary/base.js';
import { resolveLinks } from '../boundary/links.js';
import { matchFolders } from '../boundary/manifests.js';
import { foldersOf, isInSource } from '../boundary/places.js';
import { reachOf } from '../boundary/scripts.js';
import { isTestFile } from '../boundary/test-files.js';
import { importsOf, isInToolingFolder, isTooling } from '../boundary/tooling.js';
import { isShellScript } from '../shell/words.js';
import { inputsOf } from './measure-inputs.js';
import { sightOf } from './measure-sight.js';

const MEASURES = /(^|[/._-])(measure\w*|bench\w*|metrics?|perf|evals?|evaluate|scor(e|er|ing)|timing)([/._-]|$)/i;

export interface MeasureFiles {
  /** Paths, folders and globs where nothing may change or be added. One that starts with `!` frees a path. */
  files: string[];
  /** The same for the tests' data, to which a new test may add. */
  fixtures: string[];
}

/** The files that do the measuring and the data that they read, as opposed to the product that they measure. */
export async function measureFiles(
  base: Base,
  measure: string,
  { listed = [], env }: { listed?: string[]; env?: Record<string, string> } = {},
): Promise<MeasureFiles> {
  const isFreed = matchFolders(listed.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : [])));
  const belongs = async (path: string) =>
    !isFreed(path) && (MEASURES.test(path) || (await isTooling(base, path, true)));
  const reach = await reachOf(base, [measure], { env, belongs });
  const kept = (paths: Iterable<string>): string[] =>
    [...paths]
      .filter((path) => base.files.has(path))
      .flatMap((path) => [path, resolveLinks(base.links, path) ?? path])
      .filter((path) => !isFreed(path));
  const own = new Set(kept([...reach.paths, ...reach.manifests, ...reach.suspects.keys()]));
  for (const path of own) {
    const text = await base.text(path);
    const helpers = isShellScript(path, text) ? [] : importsOf(path, text).filter((each) => isHelper(base, each));
    for (const helper of kept(helpers)) own.add(helper);
  }
  const { inputs, fixtures } = await inputsOf(base, await sightOf(base, reach, own), own);
  const found = summarise(base, new Set(kept(inputs)), own);
  const loose = [...own].filter((path) => !foldersOf(path).some((folder) => found.includes(`${folder}/`)));
  return {
    files: [...[...loose, ...found].sort(), ...listed],
    fixtures: summarise(base, new Set(kept(fixtures)), own).sort(),
  };
}

const isHelper = (base: Base, path: string): boolean =>
  !isInSource(base.files, path) && (MEASURES.test(path) || isInToolingFolder(path) || isTestFile(path));

/** Names a whole folder, or its files of one type, where all of those are meant. That also covers new ones. */
function summarise({ files }: Base, paths: Set<string>, own: Set<string>): string[] {
  const groupsOf = (path: string): string[] => {
    const folders = foldersOf(path).slice(0, -1).reverse();
    const [type] = /\.\w+$/.exec(path) ?? [];
    const near = folders.at(-1);
    const byType = type && near && /^[\w./ -]+$/.test(near) && !isInSource(files, path) ? [`${near}/*${type}`] : [];
    return [
      ...folders.filter((folder) => !/(^|\/)(src|lib|app)$/.test(folder)).map((folder) => `${folder}/`),
      ...byType,
    ];
  };
  const mixed = new Set([...files.keys()].filter((path) => !paths.has(path) && !own.has(path)).flatMap(groupsOf));
  const groupOf = (path: string): string => groupsOf(path).find((group) => !mixed.has(group)) ?? path;
  return [...new Set([...paths].filter((path) => !own.has(path)).map(groupOf))];
}
