import type { Env } from '../../home/paths.js';
import { findProgram } from '../../home/tools.js';
import type { Trial } from './trial.js';

interface Need extends Omit<Trial, 'script'> {
  program: string;
  /** Prints its version first. */
  version?: string;
  script: string;
}

const heredoc = (program: string): Need => ({
  program,
  title: `${program} reads a here-document`,
  version: `${program} -c 'echo $BASH_VERSION$ZSH_VERSION'`,
  script: `${program} -c 'cat <<END\ntext\nEND'`,
  job: { readOnly: true },
});

// It holds an `.idea` folder, as many packages do.
const NODE_PROJECT = `echo '{"dependencies": {"iconv-lite": "0.6.3"}, "scripts": {"test": "node test.js"}}' > package.json
echo 'require("iconv-lite")' > test.js; touch yarn.lock`;

/** Setup's connections are left alone, and all other jobs' are read by the proxy, so each kind is tried. */
const downloads = (program: string, script: string, version?: string): Need[] =>
  (['setup', 'check'] as const).map((kind) => ({
    program,
    title: `${program} downloads and runs a package ${kind === 'setup' ? 'in setup' : 'in other jobs'}`,
    version,
    script,
    job: { kind },
  }));

const NEEDS: Need[] = [
  ...['bash', 'zsh'].map(heredoc),
  {
    program: 'mktemp',
    title: 'mktemp makes a file and a folder',
    version: 'echo',
    script: 'file=$(mktemp); folder=$(mktemp -d); echo > "$folder/file"; rm -r "$file" "$folder"',
  },
  {
    program: 'git',
    title: 'git makes a repository and commits',
    script:
      'git init -q new; cd new; git config user.name a; git config user.email a@b; git commit -q --allow-empty -m a',
  },
  { program: 'cc', title: 'cc builds a program', script: `echo 'int main(void) { return 0; }' > a.c; cc a.c; ./a.out` },
  { program: 'node', title: 'node starts a process', script: `node -e 'require("child_process").execSync("true")'` },
  ...downloads('npm', `${NODE_PROJECT}; npm install; npm test`),
  ...downloads('pnpm', `${NODE_PROJECT}; pnpm install --store-dir "$TMPDIR/store"; pnpm test`),
  ...downloads('yarn', `${NODE_PROJECT}; YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install; yarn test`),
  ...downloads('bun', `${NODE_PROJECT}; rm yarn.lock; bun install; bun test.js`),
  {
    program: 'python3',
    title: 'python3 runs a pool of processes and a terminal',
    script: `python3 -c 'import multiprocessing, os; multiprocessing.Pool(1).map(abs, [1]); os.openpty()'`,
  },
  ...downloads('python3', `python3 -m venv env; env/bin/pip install six; env/bin/python -c 'import six'`),
  ...downloads('uv', `uv venv; uv pip install six; .venv/bin/python -c 'import six'`),
  ...downloads('cargo', `cargo init --name trial --vcs none; echo 'itoa = "=1.0.9"' >> Cargo.toml; cargo run`),
  ...downloads(
    'go',
    `go mod init trial; printf 'package main\\nimport _ "github.com/google/uuid"\\nfunc main() {}' > a.go; go mod tidy; go run .`,
    'go version',
  ),
  { program: 'java', title: 'java starts', version: 'java -version 2>&1 | grep version', script: '' },
  { program: 'claude', title: 'claude starts', script: '' },
  // Unlike --version, this loads its settings, the managed ones among them.
  { program: 'codex', title: 'codex loads its settings', script: 'CODEX_HOME=$PWD codex mcp list' },
  { program: 'pi', title: 'pi starts', script: '' },
];

/** What each tool on PATH needs of the sandbox. */
export async function toolTrials(env: Env): Promise<Trial[]> {
  const found = await Promise.all(NEEDS.map(({ program }) => findProgram(program, env)));
  return NEEDS.filter((_, at) => found[at]).map(({ program, version = `${program} --version`, script, ...trial }) => ({
    ...trial,
    script: `${version}\n${script}`,
  }));
}
