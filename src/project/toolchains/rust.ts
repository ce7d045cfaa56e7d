import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Env } from '../../home/paths.js';
import { entriesOf } from '../../jobs/policy/resolve.js';
import { ask, rootOf } from './installs.js';
import type { Install, Language, Pin } from './language.js';
import { inManagerFiles, inOwnFile, type Named, readToml, versionPin } from './pins.js';

const FILES = ['rust-toolchain', 'rust-toolchain.toml'];
const fileSchema = z.object({ toolchain: z.object({ channel: z.string() }) });

const folderOf = ({ program }: Install): string => dirname(dirname(program));

/** `stable`, or `nightly` with or without a date. */
function channelPin([file, text = '']: Named): Pin[] {
  const channel = /^(stable|beta|nightly)(-\d{4}-\d\d-\d\d)?$/.exec(text)?.[1];
  if (!channel) return [];
  const isNear = (install: Install) => basename(folderOf(install)).startsWith(`${channel}-`);
  // The machine's name follows, as in `nightly-x86_64-unknown-linux-gnu`.
  const fits = (install: Install) => new RegExp(`^${text}-[a-z]`).test(basename(folderOf(install)));
  return [{ file, wanted: text, name: text, isRange: false, fits, isNear }];
}

/** A file may name components alone, which rustup would try to install too. */
const anyPin = (file: string): Pin => ({
  file,
  wanted: 'stable',
  name: 'stable',
  isRange: false,
  fits: () => true,
  isNear: () => true,
});

async function toolchainAt(folder: string, env: Env): Promise<Install[]> {
  const program = join(folder, 'bin/rustc');
  const version = /^rustc (\d+\.\d+\.\d+)/m.exec((await ask(program, ['--version'], env)) ?? '')?.[1];
  return version ? [{ version, program }] : [];
}

export const rust: Language = {
  name: 'Rust',
  program: 'rustc',
  lineDigits: 2,
  manifests: ['Cargo.toml'],
  pinFiles: FILES,
  pins(folder) {
    const named = FILES.map((name): Named => {
      const [file, word] = inOwnFile(folder, name);
      return [file, readToml(folder, name, fileSchema)?.toolchain.channel ?? word];
    });
    const pins = [...named, ...inManagerFiles(folder, 'rust')].flatMap((each) => [
      ...versionPin(each, 2),
      ...channelPin(each),
    ]);
    return [...pins, ...FILES.filter(folder.has).map(folder.path).map(anyPin)].slice(0, 1);
  },
  async identify(program, env) {
    const folder = /^\/.*/m.exec((await ask(program, ['--print', 'sysroot'], env)) ?? '')?.[0];
    return folder ? (await toolchainAt(folder, env))[0] : undefined;
  },
  async installed(env) {
    const folders = entriesOf(join(rootOf(env, 'RUSTUP_HOME', '.rustup'), 'toolchains'));
    return (await Promise.all(folders.map((folder) => toolchainAt(folder, env)))).flat();
  },
  // With this, rustup does not try to install what the file names, which no job may do.
  variables({ chosen }): Record<string, string> {
    const folder = folderOf(chosen);
    return basename(dirname(folder)) === 'toolchains' ? { RUSTUP_TOOLCHAIN: basename(folder) } : {};
  },
  keepsPath: true,
  installers: (name) => ({ rustup: `rustup toolchain install ${name}` }),
};
