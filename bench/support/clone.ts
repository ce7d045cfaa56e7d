import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import { type NightRecord, recordSchema } from '../../src/domain/record.js';
import { verdictSchema } from '../../src/domain/verdict.js';
import { packageFile } from '../../src/home/paths.js';
import { isPassed, pick } from '../../src/jobs/policy/environment.js';
import { MANAGER_VARIABLE } from '../../src/jobs/policy/registries.js';
import { PASTE } from '../../src/preflight/baseline.js';
import { type Git, gitIn, leaveFor, type Merged, revertAll } from './history.js';
import type { Stage } from './stage.js';

/** The stage's fresh HOME would hide these from their launchers. */
const MANAGERS = { RUSTUP_HOME: '.rustup', PYENV_ROOT: '.pyenv', NVM_DIR: '.nvm', RBENV_ROOT: '.rbenv' };

const isOfRegistry = (name: string): boolean => MANAGER_VARIABLE.test(name) && name !== 'XDG_CONFIG_HOME';

export function lendToolchains(stage: Stage): void {
  const folders = Object.entries(MANAGERS).map(([name, folder]) => [name, join(homedir(), folder)] as const);
  const installed = Object.fromEntries(folders.filter(([, folder]) => existsSync(folder)));
  Object.assign(
    stage.env,
    installed,
    pick(process.env, (name) => isPassed(name) || isOfRegistry(name)),
  );
}

export const fromCaller = (path: string): string => resolve(process.env.BENCH_CWD ?? '.', path);

export function clonesIn(given: string, usage: string): string[] {
  const folder = fromCaller(given);
  const clones = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => existsSync(join(path, '.git')));
  if (clones.length === 0) throw new Error(`${folder} holds no git clone. Run: ${usage}`);
  return clones;
}

export interface Examined {
  usable: boolean;
  /** The settings that `doctor` offered. */
  block?: string;
  said: string;
}

/** A copy of a real repository, with a local origin. Its settings name the scripted agent and nothing else. */
export class Clone {
  readonly git: Git;

  private constructor(
    private readonly stage: Stage,
    private readonly folder: string,
    readonly repo: string,
  ) {
    this.git = gitIn(repo, stage.env);
  }

  static async of(stage: Stage, source: string): Promise<Clone> {
    const folder = join(stage.root, 'clone');
    const clone = new Clone(stage, folder, join(folder, basename(source)));
    mkdirSync(folder);
    const git = gitIn(folder, stage.env);
    await git(['clone', '--quiet', '--bare', '--single-branch', source, 'origin.git']);
    await git(['clone', '--quiet', 'origin.git', clone.repo]);
    copyFileSync(packageFile('bench', 'support', 'replay-agent.mjs'), join(folder, 'agent.mjs'));
    const agent = { kind: 'command', run: [process.execPath, join(folder, 'agent.mjs'), join(folder, 'patches.json')] };
    clone.paste(stringify({ agents: { implementer: agent, reviewer: agent } }));
    return clone;
  }

  paste(block: string): void {
    const file = join(this.repo, 'nightshift.yaml');
    writeFileSync(file, stringify({ ...(existsSync(file) && parse(readFileSync(file, 'utf8'))), ...parse(block) }));
  }

  /** A baseline is usable if `doctor` neither refuses nor says that tasks will be unverified. */
  async doctor(): Promise<Examined> {
    const { stdout, stderr, failed } = await this.stage.attempt(this.repo, 'doctor', '--json');
    if (!stdout) return { usable: false, said: stderr };
    const verdicts = z.array(verdictSchema).parse(JSON.parse(stdout));
    return {
      usable: !failed && !verdicts.some(({ text }) => /\b(be|is) `?unverified/.test(text)),
      block: verdicts.find(({ repair }) => repair?.startsWith(PASTE))?.repair?.slice(PASTE.length),
      said: verdicts.map(({ verdict, text, repair = '' }) => `${verdict} ${text}\n${repair}`.trim()).join('\n'),
    };
  }

  /** A night on `head` less these commits, with one task for each. Gives its record, or why it did not start. */
  async replay(head: string, commits: Merged[]): Promise<NightRecord | string> {
    await this.takeOut(head, commits);
    return this.night();
  }

  /** Makes the base `head` less these commits, and each of them a task. */
  async takeOut(head: string, commits: Merged[]): Promise<void> {
    await revertAll(this.git, head, commits);
    const items = commits.map((merged) => {
      const leave = leaveFor(merged);
      return `- [ ] Replay ${merged.commit.slice(0, 7)}\n${leave.length > 0 ? `  May change: ${leave.join(', ')}\n` : ''}`;
    });
    writeFileSync(join(this.folder, 'tasks.md'), items.join(''));
    writeFileSync(
      join(this.folder, 'patches.json'),
      JSON.stringify(commits.map(({ patch }) => patch.toString('base64'))),
    );
    this.paste(stringify({ limits: { blockedInARow: commits.length + 1 } }));
  }

  async night(): Promise<NightRecord | string> {
    const tasks = join(this.folder, 'tasks.md');
    const { stdout, stderr } = await this.stage.attempt(this.repo, 'start', '--wait', '--json', '--tasks', tasks);
    return recordSchema.safeParse(stdout ? JSON.parse(stdout) : undefined).data ?? stderr;
  }
}
