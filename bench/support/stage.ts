import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { stringify } from 'yaml';
import { type NightRecord, recordSchema } from '../../src/domain/record.js';
import { packageFile } from '../../src/home/paths.js';
import type { Backlog } from './backlog.js';

export const BIN = packageFile('dist', 'nightshift.js');

export interface Timed {
  seconds: number;
  agentRuns: number;
  record: NightRecord;
}

/** A fresh HOME with a service of its own, and repositories to run nights in. */
export class Stage {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'nightshift-bench-')));
  readonly env = { PATH: process.env.PATH, HOME: join(this.root, 'home') };

  constructor() {
    mkdirSync(this.env.HOME);
    writeFileSync(join(this.env.HOME, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
  }

  cli(cwd: string, ...args: string[]) {
    return execa(process.execPath, [BIN, ...args], { cwd, env: this.env, extendEnv: false, maxBuffer: 1e9 });
  }

  /** For a command that may refuse. */
  attempt(cwd: string, ...args: string[]) {
    const options = { cwd, env: this.env, extendEnv: false, maxBuffer: 1e9, stdin: 'ignore' } as const;
    return execa(process.execPath, [BIN, ...args], { ...options, reject: false });
  }

  /** A repository with a local origin, and the default settings but for its agents and its check. */
  repository({ tasks, review, check, parallel, explicit, setup }: Backlog): string {
    const folder = mkdtempSync(join(this.root, 'night-'));
    const [repo, agent] = [join(folder, 'project'), join(folder, 'agent')];
    mkdirSync(join(agent, 'times'), { recursive: true });
    mkdirSync(repo);
    copyFileSync(packageFile('bench', 'support', 'agent.sh'), join(agent, 'agent.sh'));
    const plan = tasks.map(({ dependsOn }, index) => ({ number: index + 1, dependsOn }));
    writeFileSync(join(agent, 'plan.json'), `${JSON.stringify({ tasks: plan })}\n`);
    const time = (name: string, seconds: number): void => writeFileSync(join(agent, 'times', name), `${seconds}\n`);
    for (const step of ['plan', 'review', 'challenge']) time(step, review);
    for (const [index, { implement }] of tasks.entries()) time(`implement-${index + 1}`, implement);

    const as = (role: string) => ({ kind: 'command', run: ['sh', join(agent, 'agent.sh'), agent, role] });
    const settings = {
      agents: { implementer: as('implementer'), reviewer: as('reviewer') },
      setup,
      checks: [`sleep ${check}`],
      sandbox: { write: [agent] },
      parallel,
      limits: tasks.length > 20 ? { tasks: tasks.length } : undefined,
    };
    writeFileSync(join(repo, 'nightshift.yaml'), stringify(settings));
    const items = tasks.map(({ dependsOn }, index) => {
      const after = dependsOn.length > 0 ? `  After: ${dependsOn.map((parent) => `Task ${parent}`).join(', ')}\n` : '';
      const fields = `  Done when: \`test -f task-${index + 1}.txt\` passes\n${after}`;
      return `- [ ] Task ${index + 1}\n${explicit ? fields : ''}`;
    });
    writeFileSync(join(repo, 'TODO.md'), items.join(''));
    const script =
      'git init -qb main && git add -A && git commit -qm Start && git clone -q --bare . ../origin.git' +
      ' && git remote add origin "$PWD/../origin.git" && git fetch -q';
    execaSync('sh', ['-c', script], { cwd: repo, env: this.env, extendEnv: false });
    return repo;
  }

  /** From typing `start --wait` until it returns. Every task must end done. */
  async night(repo: string): Promise<Timed> {
    const began = Date.now();
    const { stdout } = await this.cli(repo, 'start', '--wait', '--json');
    const seconds = (Date.now() - began) / 1000;
    const record = recordSchema.parse(JSON.parse(stdout));
    if (record.mergeOrder.length !== record.tasks.length) throw new Error(`Not every task is done: ${record.log}`);
    const agent = join(repo, '..', 'agent');
    return {
      seconds,
      agentRuns: readFileSync(join(agent, 'calls'), 'utf8').trim().split('\n').length,
      record,
    };
  }

  async service(): Promise<{ address: string; pids: { server: number; worker: number } }> {
    return JSON.parse((await this.cli(this.root, 'service', 'status', '--json')).stdout);
  }

  async close(): Promise<void> {
    await this.cli(this.root, 'service', 'stop');
    if (process.env.KEEP_TEST_FILES) console.log(`Kept ${this.root}`);
    else rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function onStage(action: (stage: Stage) => Promise<void>): Promise<void> {
  const stage = new Stage();
  await action(stage).finally(() => stage.close());
}

export function row(label: string, seconds: number, floor?: number, more = ''): void {
  const against = floor === undefined ? '' : `  floor ${floor.toFixed(1)} s  ${(seconds / floor).toFixed(2)}x`;
  console.log(`${label.padEnd(48)}${seconds.toFixed(2).padStart(8)} s${against}  ${more}`.trimEnd());
}
