import { parse } from 'smol-toml';
import { z } from 'zod';
import { shellWord } from '../../domain/shell-word.js';
import { attempt, type Folder } from './ecosystem.js';

/** What one of tox's environments installs and runs. Lines for some interpreters only are left out. */
export interface ToxEnvironment {
  /** As lines of a requirements file. */
  deps: string[];
  extras: string[];
  groups: string[];
  commands: string[];
}

/** By name, with '' for what all of them start from. */
export type Tox = Map<string, ToxEnvironment>;

const strings = z.array(z.string().catch('')).catch([]);
const word = z.union([
  z.string().transform(shellWordOrSubstitution),
  z.object({ default: strings }).transform((each) => each.default.map(shellWordOrSubstitution).join(' ')),
]);
const environmentSchema = z.object({
  deps: strings,
  extras: strings,
  dependency_groups: strings,
  commands: z.array(z.array(word)).catch([]),
});
const toxSchema = z.object({
  legacy_tox_ini: z.string().optional(),
  env_run_base: environmentSchema.optional(),
  env: z.record(z.string(), environmentSchema).catch({}),
});

function shellWordOrSubstitution(text: string): string {
  return text.includes('{') ? text : shellWord(text);
}

export async function readTox({ text }: Folder, inPyproject: unknown): Promise<Tox> {
  const own = await text('tox.toml');
  const toml = toxSchema.safeParse(own ? attempt(() => parse(own)) : inPyproject).data;
  const ini = (await text('tox.ini')) || toml?.legacy_tox_ini || (await text('setup.cfg'));
  const tox: Tox = new Map();
  for (const [section, values] of sectionsOf(ini)) {
    const [head, name = ''] = section.split(':');
    if (head === 'testenv') tox.set(name, tidy(values));
  }
  for (const [name, each] of Object.entries({ ...toml?.env, '': toml?.env_run_base }))
    if (each) tox.set(name, tidy({ ...each, commands: each.commands.map((words) => words.join(' ')) }));
  return tox;
}

/** Python's INI, where a value goes on in indented lines. No library on npm reads those. */
export function sectionsOf(text: string): Map<string, Record<string, string[]>> {
  const sections = new Map<string, Record<string, string[]>>();
  let [section, value]: [Record<string, string[]>, string[]] = [{}, []];
  for (const line of text.replace(/[ \t]*\\\n\s*/g, ' ').split('\n')) {
    const [, name] = /^\[(.+)\]/.exec(line) ?? [];
    const [, key, first = line] = /^([\w.-]+)\s*[=:](.*)/.exec(line) ?? [];
    if (name) [section, value] = [{}, []];
    if (name) sections.set(name, section);
    if (key) section[key] = value = [];
    const content = first.replace(/(^|\s)#.*|^\s*;.*/, '').trim();
    if (!name && content) value.push(content);
  }
  return sections;
}

const CONDITIONAL = /^[\w!,.{}-]+:\s/;

function tidy({
  deps = [],
  extras = [],
  dependency_groups = [],
  commands = [],
  changedir = [],
  change_dir = changedir,
}: Record<string, string[]>): ToxEnvironment {
  const plain = (lines: string[]): string[] =>
    lines
      .filter((line) => !CONDITIONAL.test(line))
      .map((line) =>
        line
          .replace(/\{posargs(?::([^{}]*))?\}/g, '$1')
          .replace(/\{(toxinidir|tox_root)\}/g, '.')
          .replace(/\{env_?python\}/g, 'python'),
      )
      // Such an option only says where to put something.
      .map((line) => line.replace(/ --[\w-]+=\S*\{\S*/g, '').trim())
      .filter((line) => line && !line.includes('{'));
  const names = (lines: string[]): string[] => plain(lines).flatMap((line) => line.split(/\s*,\s*/));
  // A command with a dash before it may fail.
  const required = plain(commands).filter((line) => !line.startsWith('-'));
  const [folder = '.'] = plain(change_dir);
  return {
    deps: plain(deps),
    extras: names(extras),
    groups: names(dependency_groups),
    // Commands for another folder are left to tox.
    commands: folder === '.' ? required : [],
  };
}
