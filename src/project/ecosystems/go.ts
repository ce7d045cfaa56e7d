import { commands, type Ecosystem } from './ecosystem.js';

export const go: Ecosystem = {
  name: 'Go',
  marks: /^go\.mod$/,
  endings: ['.go'],
  programs: /^(go|gofmt|golangci-lint|staticcheck|gotestsum)$/,
  read: async ({ has }) => ({
    setup: commands(has('go.sum') && !has('vendor/modules.txt') && 'go mod download'),
    format: ['for file; do case $file in *.go) gofmt -w "$file";; esac; done'],
    // Only with -v are passed and skipped tests named. It runs the part of `go vet` that every project passes.
    tests: 'go test -v ./...',
  }),
};
