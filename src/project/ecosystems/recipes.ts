import { Justfile } from '../../shell/just.js';
import { targetsOf } from '../../shell/make.js';
import { ROOT } from '../../shell/values.js';
import { commands, type Ecosystem, type Found } from './ecosystem.js';

// For a project whose tests no ecosystem knows how to run.

export const make: Ecosystem = {
  name: 'Make',
  marks: /^(GNUm|M|m)akefile$/,
  endings: [],
  programs: /^make$/,
  read: async ({ has, text }) =>
    usual('make', targetsOf(await text(['GNUmakefile', 'makefile'].find(has) ?? 'Makefile'))),
};

export const just: Ecosystem = {
  name: 'just',
  marks: /^(\.j|J|j)ustfile$/,
  endings: [],
  programs: /^just$/,
  async read({ has, text }) {
    const path = ['Justfile', '.justfile'].find(has) ?? 'justfile';
    const justfile = new Justfile(ROOT);
    Array.from(justfile.read(await text(path), path));
    return usual('just', justfile.names);
  },
};

function usual(program: string, names: string[]): Found {
  const run = (name: string): string | undefined => (names.includes(name) ? `${program} ${name}` : undefined);
  return { linters: commands(run('lint')), tests: run('test') ?? run('tests') ?? run('check') };
}
