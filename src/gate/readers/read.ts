import { linesOf } from '../../project/output.js';
import { cargo } from './cargo.js';
import { go } from './go.js';
import { jest, vitest } from './jest.js';
import { readJunitFile } from './junit.js';
import { mocha } from './mocha.js';
import { pytest, unittest } from './python.js';
import { emptyTally, type Reader, type Report, STATUSES, type Tally } from './report.js';
import { nodeSpec, tap } from './tap.js';

// What pnpm and Turborepo put before each line of a workspace's output.
const WORKSPACE = /^(?:(?:\.|[\w@.-]+\/[\w./-]+) test[\w:-]*|[\w@./-]+:test[\w:-]*): ?/;

/** The tests that a command's output reports, whichever runners it started. `root` is left out of their names. */
export async function readOutput(file: string, root: string): Promise<Report | undefined> {
  const workspaces = new Map<string, ReturnType<typeof start>>();
  for await (const line of linesOf(file)) {
    const prefix = WORKSPACE.exec(line)?.[0] ?? '';
    const name = prefix.trim();
    const reading =
      workspaces.get(name) ?? start([jest, vitest, mocha, tap, nodeSpec, pytest, unittest, go, cargo], name);
    workspaces.set(name, reading);
    const text = line.slice(prefix.length).replaceAll(`${root}/`, '');
    for (const { read } of reading) read(text);
  }
  return merge([...workspaces.values()].flat());
}

export async function readJunit(files: string[]): Promise<Report | undefined> {
  const readings = [];
  for (const file of files) readings.push({ tally: await readJunitFile(file), workspace: '' });
  return merge(readings);
}

const start = (readers: Reader[], workspace: string) =>
  readers.map((reader) => {
    const tally = emptyTally();
    return { tally, workspace, read: reader(tally) };
  });

function merge(readings: { tally: Tally; workspace: string }[]): Report | undefined {
  const recognised = readings.filter(({ tally }) => tally.recognised);
  if (recognised.length === 0) return undefined;
  const { counts, names } = emptyTally();
  for (const { tally, workspace } of recognised) {
    for (const status of STATUSES) {
      counts[status] += tally.counts[status];
      for (const name of tally.names[status]) names[status].push(workspace ? `${workspace} ${name}` : name);
    }
  }
  return { counts, names, unfinished: recognised.reduce((sum, { tally }) => sum + tally.unfinished, 0) };
}
