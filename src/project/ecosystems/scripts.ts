import type { Project } from '../../domain/evidence.js';
import type { Check } from '../../domain/settings.js';
import type { Env } from '../../home/paths.js';
import { findProgram } from '../../home/tools.js';
import { targetsOf } from '../../shell/make.js';
import { type Base, checksOf } from './ecosystem.js';
import { declares } from './python.js';

/** A project's `verify.sh` is its whole word on what to check. */
export function verifyScript(base: Base): Check[] | undefined {
  const path = ['verify.sh', 'scripts/verify.sh'].find(base.has);
  return path ? checksOf(base.executable(path) ? `./${path}` : `bash ${path}`) : undefined;
}

export function makeChecks(base: Base): Check[] {
  const targets = targetsOf(base.text(['GNUmakefile', 'makefile'].find(base.has) ?? 'Makefile'));
  const target = (name: string) => targets.includes(name) && `make ${name}`;
  return checksOf(target('lint'), target('test') || target('check'));
}

export async function preCommit(base: Base, env: Env): Promise<Partial<Project>> {
  if (!base.has('.pre-commit-config.yaml')) return {};
  const onPath = await findProgram('pre-commit', env);
  const program = declares(base, 'pre-commit') ? '.venv/bin/pre-commit' : onPath && 'pre-commit';
  if (!program) return { checks: [{ run: 'pre-commit run --all-files', where: 'ci' }] };
  return { setup: [`${program} install-hooks`], checks: checksOf(`${program} run --all-files --show-diff-on-failure`) };
}
