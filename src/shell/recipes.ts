import { posix } from 'node:path';
import type { Recipes } from './call.js';
import { Justfile } from './just.js';
import { absolute, filesMatching, inRepository, resolve, type Tree } from './locate.js';
import { Makefile } from './make.js';
import type { Use } from './uses.js';

export interface Run extends Recipes {
  /** The folder that it works in. */
  folder: string;
  /** The files that it reads, or would read if they were there. */
  paths: string[];
}

/** One run for each folder that a call of make or just may mean. */
export async function runsOf(tree: Tree, use: Use & { kind: 'make' }): Promise<Run[]> {
  const folders = inRepository(resolve(use.cwd, use.folder)).flatMap((folder) => {
    const found = use.files.flatMap((file) => filesMatching(tree, `${folder}/${posix.basename(file)}`));
    return found.map((path) => posix.dirname(path));
  });
  const runs: Run[] = [];
  for (const folder of new Set(folders)) {
    const cwd = absolute(folder);
    const reader = use.tool === 'just' ? new Justfile(cwd) : new Makefile(cwd, use.goals, use.env);
    const paths = new Set<string>();
    const read = async (name: string): Promise<void> => {
      for (const path of inRepository(resolve(cwd, name)).flatMap((each) => filesMatching(tree, each))) {
        if (paths.has(path)) continue;
        paths.add(path);
        if (tree.files.has(path))
          for (const included of reader.read(await tree.text(path), absolute(path))) await read(included);
      }
    };
    for (const file of use.files) await read(file);
    runs.push({ ...reader.recipes(use.goals), folder, paths: [...paths] });
  }
  return runs;
}
