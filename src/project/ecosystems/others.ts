import type { Project } from '../../domain/evidence.js';
import type { Check } from '../../domain/settings.js';
import type { Env } from '../../home/paths.js';
import { findProgram } from '../../home/tools.js';
import { targetsOf } from '../../shell/make.js';
import { type Base, checksOf, commands, type Ecosystem } from './ecosystem.js';
import { declares } from './python.js';

export const cargo: Ecosystem = (base) => {
  if (!base.has('Cargo.toml')) return {};
  const locked = base.has('Cargo.lock') ? ' --locked' : '';
  return {
    setup: commands((!locked || base.text('Cargo.lock').includes('\nsource = ')) && `cargo fetch${locked}`),
    format: commands(['rustfmt.toml', '.rustfmt.toml'].some(base.has) && 'cargo fmt --all'),
    // Without --no-fail-fast, a failure on the base would hide every suite after it.
    checks: checksOf(`cargo test --workspace${locked} --no-fail-fast`),
  };
};

export const go: Ecosystem = (base) => {
  if (!base.has('go.mod')) return {};
  return {
    setup: commands(base.has('go.sum') && !base.has('vendor/modules.txt') && 'go mod download'),
    format: ['for file; do case $file in *.go) gofmt -w "$file";; esac; done'],
    // Only with -v are passed and skipped tests named. It runs the part of `go vet` that every project passes.
    checks: checksOf('go test -v ./...'),
  };
};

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
