import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { makeProfile } from '../../src/home/profile.js';

const folders = [];
const closers = [];
afterAll(async () => {
  for (const close of closers) await close();
  if (process.env.KEEP_TEST_FILES) return;
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** Runs after the file's tests, while their folders still exist. */
export const beforeCleanup = (close) => closers.push(close);

export function tempDir() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ns-')));
  folders.push(folder);
  return folder;
}

/** Writes files below a folder; `null` deletes one. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path);
    else writeFileSync(path, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** A fresh HOME and state folder, and nothing of the caller's environment but PATH, its time zone and certificates. */
export function scrubbedEnv(root = tempDir()) {
  const HOME = join(root, 'home');
  writeFiles(HOME, { '.gitconfig': '[user]\n\tname = Test\n\temail = test@example.com\n' });
  const kept = ['PATH', 'TZ', 'NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR'].filter(
    (name) => process.env[name],
  );
  return {
    ...Object.fromEntries(kept.map((name) => [name, process.env[name]])),
    HOME,
    NIGHTSHIFT_HOME: join(root, 'state'),
    LANG: 'C.UTF-8',
  };
}

/** A real repository on `main` with one commit, and a bare origin unless `origin` is false. */
export function makeRepo(files = { 'README.md': '# Sample\n' }, { origin = true, env = scrubbedEnv() } = {}) {
  const root = tempDir();
  const repo = join(root, 'project');
  const gitIn =
    (cwd) =>
    (...args) =>
      execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  const git = gitIn(repo);
  const commit = (changes, message = 'chore: change') => {
    writeFiles(repo, changes);
    git('add', '-A');
    git('commit', '--allow-empty', '-m', message);
    return git('rev-parse', 'HEAD');
  };
  gitIn(root)('init', '-b', 'main', repo);
  const base = commit(files, 'chore: start');
  const bare = join(root, 'origin.git');
  if (origin) {
    gitIn(root)('init', '--bare', '-b', 'main', bare);
    git('remote', 'add', 'origin', bare);
    git('push', '-u', 'origin', 'main');
  }
  const profile = (settings = {}, choices = {}) =>
    makeProfile({
      home: env.NIGHTSHIFT_HOME,
      repoId: `project-${root.slice(-6)}`,
      nightId: 'night',
      repo,
      gitDir: join(repo, '.git'),
      env,
      written: settings,
      choices,
    });
  return { root, repo, env, base, origin: bare, git, originGit: gitIn(bare), commit, profile };
}
