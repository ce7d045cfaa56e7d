import { posix } from 'node:path';
import type { Base } from '../boundary/base.js';
import { readManifest } from '../boundary/manifests.js';
import { namedIn } from '../boundary/named.js';
import type { Reach } from '../boundary/scripts.js';
import { importsOf, spawns, spellingsOf } from '../boundary/tooling.js';
import { isScript } from '../boundary/unfollowed.js';
import { filesMatching, inRepository, resolve } from '../shell/locate.js';
import { isRunner, type Use, usesOf } from '../shell/uses.js';
import { GAPS, ROOT } from '../shell/values.js';
import { isShellScript } from '../shell/words.js';

/** What a measure's commands and scripts show of the repository. */
export interface Sight {
  /** Named anywhere in them. */
  files: Set<string>;
  folders: Set<string>;
  /** Loaded as code by its scripts. */
  imported: Set<string>;
  /** Handed to the product, as arguments or on standard input. */
  handed: Set<string>;
  /** It starts a program that may be the product, and does not only look at files. */
  starts: boolean;
  /** All the words of its commands. */
  words: Set<string>;
}

const ONLY_LOOKS =
  /^(cat|wc|du|ls|stat|find|[ef]?grep|rg|sed|awk|cut|tr|sort|uniq|head|tail|paste|comm|diff|cmp|jq|yq|bc|expr|echo|printf|gzip|brotli|xz|zstd|tar|git|cloc|tokei|date|sleep|seq|tee|cd|pwd|dirname|basename|test|\[|true|false|:|set|export|local|read|exit|vale|prettier|.*(lint|spell).*)$/;
const LOADS_CODE =
  /\b(eval|exec|Function|import|require|load)\((?!["'][^"']*["']\))|\b(importlib|runpy|runIn\w+Context)\b/;

export async function sightOf(base: Base, reach: Reach, own: Set<string>): Promise<Sight> {
  const sight: Sight = {
    files: new Set(),
    folders: new Set(),
    imported: new Set(),
    handed: new Set(),
    words: new Set(),
    starts: false,
  };
  const see = (text: string, starts: string[]): string[] => {
    const { files, folders } = namedIn(base, text, starts);
    for (const path of files) sight.files.add(path);
    for (const folder of folders) sight.folders.add(folder);
    return [...files, ...folders];
  };
  const seeCode = (path: string, text: string): void => {
    see(text, [posix.dirname(path), ...reach.folders]);
    // Python also imports from the folder that it works in, and from where the project is installed.
    const places = path.endsWith('.py') ? [path, 'main.py', 'src/main.py'] : [path];
    for (const imported of places.flatMap((place) => importsOf(place, text)))
      if (base.files.has(imported) && !own.has(imported)) sight.imported.add(imported);
    sight.starts ||= spawns(path, text) || LOADS_CODE.test(text);
  };

  const manifests = await Promise.all([...reach.manifests].map((path) => readManifest(base, path)));
  const scripts = new Set(manifests.flatMap(({ scripts }) => Object.keys(scripts)));
  const startsProduct = (use: Use): boolean => {
    if (use.kind === 'package') return !use.names.some((name) => scripts.has(name));
    if (use.kind === 'program')
      return isRunner(use.name) ? use.args.some((arg) => /^(--)?test$/.test(arg)) : !ONLY_LOOKS.test(use.name);
    if (use.kind !== 'script') return use.kind === 'computed';
    const isOwn = inRepository(resolve(use.cwd, use.path))
      .flatMap(spellingsOf)
      .some((path) => own.has(path));
    return !isOwn && !ONLY_LOOKS.test(posix.basename(use.path)) && !isRunner(posix.basename(use.path));
  };

  for (const call of reach.calls) {
    const folders = inRepository(call.cwd);
    const seeWord = (word: string): string[] => {
      const exact = inRepository(resolve(call.cwd, word)).filter((path) => /[\p{L}\p{N}]/u.test(path));
      const files = exact.flatMap((path) => filesMatching(base, path)).filter((path) => base.files.has(path));
      for (const path of files) sight.files.add(path);
      return files.length > 0 ? files : see(word.replaceAll(`${ROOT}/`, '').replace(GAPS, '*'), folders);
    };
    const redirected = call.inputFile ? [call.inputFile] : [];
    for (const word of [...call.words, ...redirected]) {
      sight.words.add(word);
      seeWord(word);
    }
    for (const use of usesOf(call)) {
      if (use.kind === 'inline') seeCode(posix.join(folders[0] ?? '.', `main${use.extension}`), use.text);
      if (!startsProduct(use)) continue;
      sight.starts = true;
      // A tool of node_modules or a virtual environment is given the product itself.
      if (use.kind === 'script' && !/(^|\/)(node_modules|\.?venv)\//.test(use.path))
        for (const path of [...use.args, ...redirected].flatMap(seeWord)) sight.handed.add(path);
    }
  }
  for (const path of own) {
    const text = await base.text(path);
    if (isScript(base, path) && !isShellScript(path, text)) seeCode(path, text);
  }
  return sight;
}
