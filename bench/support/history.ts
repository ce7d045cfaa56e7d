import { posix } from 'node:path';
import { execa } from 'execa';
import { isTestFile } from '../../src/boundary/test-files.js';

/** A merged commit, as a task. */
export interface Merged {
  commit: string;
  subject: string;
  files: string[];
  patch: Buffer;
  /** It changes source code and tests, so that it could end `proven`. */
  tested: boolean;
}

type GitOptions = { input?: Buffer; mayFail?: boolean };
export type Git = (args: string[], options?: GitOptions) => Promise<{ ok: boolean; bytes: Buffer; text: string }>;

export const gitIn =
  (cwd: string, env: Record<string, string | undefined>): Git =>
  async (args, { input, mayFail } = {}) => {
    const options = { cwd, env, extendEnv: false, input, encoding: 'buffer', stripFinalNewline: false } as const;
    const { stdout, failed } = await execa('git', args, { ...options, reject: !mayFail });
    const bytes = Buffer.from(stdout);
    return { ok: !failed, bytes, text: bytes.toString().trim() };
  };

const LOOKED_AT = 300;
const CODE = /\.([cm]?[jt]sx?|py|rs|go|java|kt|groovy|scala|rb|c|cc|cpp|h)$/;
const NO_SOURCE = /(^|\/)(docs?|examples?|bench(es|marks?)?|scripts)\/|(^|\/)[^/]*\.config\.[^/]*$/;

const isTested = (files: string[]): boolean =>
  files.some(isTestFile) && files.some((file) => CODE.test(file) && !isTestFile(file) && !NO_SOURCE.test(file));

/**
 * The newest commits of the main line that revert cleanly and share no file. Since most are chores, older ones that
 * change source and tests are added until there are `wanted.tested` of those.
 */
export async function pickCommits(git: Git, wanted: { commits: number; tested: number }): Promise<Merged[]> {
  const picked: Merged[] = [];
  const log = await git(['log', '--first-parent', '--min-parents=1', `-${LOOKED_AT}`, '--format=%H %s']);
  for (const line of log.text.split('\n').filter(Boolean)) {
    const anyWillDo = picked.length < wanted.commits;
    if (!anyWillDo && picked.filter(({ tested }) => tested).length >= wanted.tested) break;
    const commit = line.slice(0, line.indexOf(' '));
    const diff = ['diff', '--no-renames', `${commit}^`, commit];
    const files = (await git([...diff, '--name-only', '-z'])).text.split('\0').filter(Boolean);
    const tested = isTested(files);
    const overlaps = picked.some((each) => each.files.some((file) => files.includes(file)));
    if (files.length === 0 || overlaps || !(anyWillDo || tested)) continue;
    // A partial clone may lack its files.
    const { ok, bytes: patch } = await git([...diff, '--binary'], { mayFail: true });
    if (ok && (await git(['apply', '--reverse', '--index', '--check'], { input: patch, mayFail: true })).ok)
      picked.push({ commit, subject: line.slice(commit.length + 1), files, patch, tested });
  }
  return picked;
}

/** Makes the checked-out branch `head`, less these commits. */
export async function revertAll(git: Git, head: string, commits: Merged[]): Promise<void> {
  await git(['reset', '--quiet', '--hard', head]);
  for (const { patch } of commits)
    await git(['apply', '--reverse', '--index', '--whitespace=nowarn'], { input: patch });
  await git(['commit', '--quiet', '--message', 'Take out the commits to replay']);
  await git(['push', '--quiet', '--force', 'origin', 'HEAD']);
}

const CONFIGURATION =
  /^(package(-lock)?\.json|.*\.(lockb?|toml|cfg|ini|ya?ml|gradle|kts|properties|gemspec)|go\.(mod|sum)|pom\.xml|setup\.py|.*requirements.*\.txt|(Gem|Rake|Make|[Jj]ust)file|\..*|.*\.config\.\w+|(ts|js)config.*\.json|(biome|turbo|nx)\.jsonc?|(AGENTS|CLAUDE|GEMINI)\.md|gradlew(\.bat)?|mvnw(\.cmd)?)$/;

/**
 * The files that whoever wrote the task would have given leave for. The rule is the benchmark's own, so that a
 * boundary that is drawn around ordinary code shows as a blocked task.
 */
export const leaveFor = ({ files }: Merged): string[] =>
  files.filter(
    (file) => /^(\.|requirements\/)/.test(file) || (CONFIGURATION.test(posix.basename(file)) && !isTestFile(file)),
  );
