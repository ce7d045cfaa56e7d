import { join } from 'node:path';
import { z } from 'zod';
import { userHome } from '../../home/paths.js';
import { dataHome } from '../../jobs/policy/environment.js';
import { entriesOf, realPath } from '../../jobs/policy/resolve.js';
import { attempt } from '../ecosystems/ecosystem.js';
import { askInstall, installsIn, ofAsdfAndMise, ofHomebrew, rootOf } from './installs.js';
import type { Folder, Language } from './language.js';
import { inManagerFiles, inOwnFile, type Named, rangePin, versionPin } from './pins.js';

const ofNode = z.object({ node: z.string().optional() }).catch({});
const manifestSchema = z.object({ engines: ofNode, volta: ofNode, packageManager: z.string().catch('') });

export const readPackage = (folder: Folder): z.infer<typeof manifestSchema> | undefined =>
  attempt(() => manifestSchema.parse(JSON.parse(folder.text('package.json'))));

/** The names of the even lines, from Node 4 on. */
const LTS = 'argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton lithium'.split(' ');

function withoutAlias([file, text]: Named): Named {
  const at = LTS.findIndex((name) => text?.toLowerCase() === `lts/${name}`);
  return [file, at < 0 ? text : String(4 + 2 * at)];
}

export const node: Language = {
  name: 'Node',
  program: 'node',
  lineDigits: 1,
  manifests: ['package.json'],
  pinFiles: ['.nvmrc', '.node-version', 'package.json'],
  pins(folder) {
    const manifest = readPackage(folder);
    const named: Named[] = [
      inOwnFile(folder, '.nvmrc'),
      inOwnFile(folder, '.node-version'),
      ...inManagerFiles(folder, 'node', 'nodejs'),
      [folder.path('package.json'), manifest?.volta.node],
    ];
    return [
      ...named.flatMap((each) => versionPin(withoutAlias(each), 1)).slice(0, 1),
      ...rangePin([folder.path('package.json'), manifest?.engines.node], 1),
    ];
  },
  async identify(program, env) {
    if (realPath(program) === process.execPath) return { version: process.versions.node, program: process.execPath };
    return askInstall(program, ['-p', 'process.versions.node + " " + process.execPath'], env);
  },
  async installed(env) {
    const home = userHome(env);
    const fnm = [
      rootOf(env, 'FNM_DIR', '.fnm'),
      join(dataHome(env), 'fnm'),
      join(home, 'Library/Application Support/fnm'),
    ];
    const roots = [
      join(rootOf(env, 'NVM_DIR', '.nvm'), 'versions/node'),
      join(rootOf(env, 'VOLTA_HOME', '.volta'), 'tools/image/node'),
      join(rootOf(env, 'NODENV_ROOT', '.nodenv'), 'versions'),
    ];
    const folders = [...roots.flatMap(entriesOf), ...ofAsdfAndMise(env, 'node', 'nodejs'), ...ofHomebrew(env, 'node')];
    const ofFnm = fnm.flatMap((root) => entriesOf(join(root, 'node-versions')));
    return [...installsIn(folders, 'bin/node'), ...installsIn(ofFnm, 'installation/bin/node')];
  },
  installers: (name) => ({
    fnm: `fnm install ${name}`,
    volta: `volta fetch node@${name}`,
    mise: `mise install node@${name}`,
    asdf: `asdf install nodejs latest:${name}`,
    nvm: `nvm install ${name}`,
  }),
};
