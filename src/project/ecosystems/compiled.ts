import { checksOf, commands, type Ecosystem } from './ecosystem.js';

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
