import { openBase } from '../boundary/base.js';
import type { Project } from '../domain/evidence.js';
import type { Profile } from '../home/profile.js';
import type { Base } from './ecosystems/ecosystem.js';
import { node } from './ecosystems/node.js';
import { cargo, go, makeChecks, preCommit, verifyScript } from './ecosystems/others.js';
import { python } from './ecosystems/python.js';

/** The project's commands: each list as the settings have it, or else as the files of `commit` suggest. */
export async function discoverProject(profile: Profile, commit: string): Promise<Project> {
  const { setup, prepare, format, checks } = profile.settings;
  const base = await readBase(profile, commit);
  const found = [node, python, cargo, go].map((ecosystem) => ecosystem(base));
  const own = found.flatMap((each) => each.checks ?? []);
  const hooks = checks || verifyScript(base) ? {} : await preCommit(base, profile.env);
  const made = own.some(({ run }) => /test/.test(run)) ? [] : makeChecks(base);
  const unread = checks || verifyScript(base) ? [] : found.flatMap((each) => each.unread ?? []);
  return {
    ...(unread.length > 0 && { unread }),
    setup: setup ?? [...found, hooks].flatMap((each) => each.setup ?? []),
    prepare: prepare ?? found.flatMap((each) => each.prepare ?? []),
    format: format ?? found.flatMap((each) => each.format ?? []),
    checks: checks ?? verifyScript(base) ?? [...(hooks.checks ?? []), ...own, ...made],
  };
}

const READ =
  /^(package\.json|pyproject\.toml|uv\.lock|setup\.cfg|tox\.ini|\.pre-commit-config\.yaml|(GNUm|M|m)akefile|Cargo\.lock|requirements[\w/.-]*\.txt|[\w-]+-requirements\.txt)$/;

async function readBase(profile: Profile, commit: string): Promise<Base> {
  const { files, load, text } = await openBase(profile, commit);
  const paths = [...files.keys()];
  const wanted = paths.filter((path) => READ.test(path));
  await load(wanted);
  const texts = new Map(await Promise.all(wanted.map(async (path) => [path, await text(path)] as const)));
  return {
    paths,
    has: (path) => files.has(path),
    executable: (path) => files.get(path)?.mode === '100755',
    text: (path) => texts.get(path) ?? '',
  };
}
