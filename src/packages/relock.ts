import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { checkOut } from '../git/checkout.js';
import { ifExists } from '../home/files.js';
import { mirrorAgain } from '../home/mirror.js';
import { nightDir } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { remove } from '../home/remove.js';
import { setupCaches } from '../jobs/policy/caches.js';
import { setupTimeout, withoutScripts } from '../project/install.js';
import { usefulOutput } from '../project/output.js';
import { howItEnded, runShell, succeeded } from '../project/shell.js';
import { mergeJson, mergeLines, mergePackageTables, mergeYarnEntries, type Sides } from './merge-text.js';

interface Manager {
  /** Brings the lockfile in line with the manifests, and moves no version that it need not. */
  command: string;
  /** Gives it a lockfile with both sides' versions to start from. Some read git's own, which is `marked`. */
  merge: (sides: Sides, marked: string) => string;
  /** What else it may write. */
  alsoWrites?: string;
}

const NPM = { command: 'npm install --package-lock-only --no-fund', merge: mergeJson };

const MANAGERS = new Map<string, Manager>([
  ['package-lock.json', NPM],
  ['npm-shrinkwrap.json', NPM],
  ['pnpm-lock.yaml', { command: 'pnpm install --lockfile-only --no-frozen-lockfile', merge: (_, marked) => marked }],
  [
    'yarn.lock',
    {
      command: `case $(yarn --version) in
  1.*) yarn install --ignore-scripts --ignore-engines --non-interactive ;;
  *) YARN_ENABLE_IMMUTABLE_INSTALLS=false env -u YARN_IGNORE_SCRIPTS yarn install --mode=update-lockfile ;;
esac`,
      merge: (sides, marked) => (/^__metadata:/m.test(sides.ours) ? mergeYarnEntries(sides) : marked),
    },
  ],
  ['bun.lock', { command: 'bun install --lockfile-only', merge: mergeJson }],
  ['uv.lock', { command: 'uv lock', merge: mergePackageTables }],
  [
    'poetry.lock',
    {
      command: `case $(poetry --version) in *' 1.'*) poetry lock --no-update ;; *) poetry lock ;; esac`,
      merge: mergePackageTables,
    },
  ],
  ['Cargo.lock', { command: 'cargo update --workspace', merge: mergePackageTables }],
  [
    'go.sum',
    {
      command: 'go list -mod=mod -e -deps -test ./... > /dev/null && go mod edit -fmt',
      merge: mergeLines,
      alsoWrites: 'go.mod',
    },
  ],
  ['Gemfile.lock', { command: 'bundle lock', merge: mergeLines }],
]);

export const managerOf = (path: string): Manager | undefined => MANAGERS.get(posix.basename(path));

/** Runs each lockfile's package manager on a copy of `commit`, in the sandbox, and gives the files' new texts. */
export async function relock(
  profile: Profile,
  jobPrefix: string,
  commit: string,
  lockfiles: string[],
): Promise<{ texts: Record<string, string> } | { failure: string }> {
  // Its folder is not kept, so a repeated call never takes over an earlier one's job.
  const id = `${jobPrefix}.lock-${randomBytes(4).toString('hex')}`;
  const scratch = join(nightDir(profile), 'gate', id);
  const [dir, downloads] = [join(scratch, 'tree'), join(scratch, 'downloads')];
  try {
    await checkOut(profile, dir, commit);
    await mirrorAgain(setupCaches(profile), downloads);
    const caches = existsSync(downloads) ? downloads : undefined;
    const texts: Record<string, string> = {};
    for (const [at, path] of lockfiles.entries()) {
      const { command = '', alsoWrites } = managerOf(path) ?? {};
      const folder = posix.dirname(path);
      const job = { id: `${id}.${at + 1}`, cwd: dir, caches, timeoutMs: setupTimeout(profile) };
      const shell = { ...withoutScripts(command), prelude: 'cd "./$1" || exit\n', args: [folder] };
      const result = await runShell(profile, { ...job, ...shell, kind: 'check' });
      if (!succeeded(result)) {
        const output = (await usefulOutput(result.stdout)).trim().slice(-500);
        return { failure: `the package manager of ${path} ${howItEnded(result)}: ${output}` };
      }
      for (const file of alsoWrites ? [path, posix.join(folder, alsoWrites)] : [path]) {
        // A link that the job left could lead to any file of the user's.
        if ((await ifExists(realpath(join(dir, file)))) !== join(await realpath(dir), file))
          return { failure: `the package manager left no ${file}` };
        texts[file] = await readFile(join(dir, file), 'utf8');
      }
    }
    return { texts };
  } finally {
    await remove(scratch);
  }
}
