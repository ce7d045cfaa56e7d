import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { writeFile } from 'atomically';
import { ifExists } from '../home/files.js';
import { withLiveNode } from '../home/tools.js';
import { type Launch, saveLaunch } from './files.js';
import { keepSpare } from './spare.js';
import { saveStartScript } from './start-script.js';
import { unitFor, unitText } from './unit.js';

// What the supervisor does about an upgrade of Node.

/** The launch for the Node and the Nightshift that this supervisor was started with, where its own are gone. */
export async function relocate(launch: Launch, program: string): Promise<Launch> {
  const isThere = existsSync(launch.supervisor);
  // The start script passes over a Node that is there and no longer runs.
  const node = process.execPath;
  if (isThere && node === launch.node) return launch;
  const programs = isThere ? {} : { supervisor: program, worker: join(dirname(program), basename(launch.worker)) };
  const moved = { ...launch, ...programs, node, env: withLiveNode(launch.env) };
  await saveLaunch(launch.env, moved);
  return moved;
}

/** Leaves what the next start needs, should this Node be gone by then. */
export async function prepareNextStart(launch: Launch): Promise<void> {
  const unit = unitFor(launch.env);
  const text = await ifExists(readFile(unit.file, 'utf8'));
  await saveStartScript(launch, await keepSpare(launch, text !== undefined));
  // A unit that an earlier release installed names its Node.
  if (text?.includes('supervisor.js')) await writeFile(unit.file, await unitText(unit, launch.env));
}
