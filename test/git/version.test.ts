import { delimiter } from 'node:path';
import { openProfile } from '../../src/home/open.js';
import { findProgram } from '../../src/home/tools.js';
import { makeRepo, tempDir, writeFiles } from '../support/repo.js';

const { repo, env } = makeRepo(undefined, { origin: false });
const realGit = await findProgram('git', env);

function openWith(version) {
  const bin = tempDir();
  writeFiles(bin, {
    git: `#!/bin/sh\ncase "$*" in *version) echo "git version ${version}" ;; *) exec "${realGit}" "$@" ;; esac\n`,
  });
  return openProfile({ repo, env: { ...env, PATH: [bin, env.PATH].join(delimiter) } });
}

test.each(['2.37.1 (Apple Git-137.1)', '2.9.5', '1.99.0'])('git %s is refused, with a repair', async (version) => {
  await expect(openWith(version)).rejects.toMatchObject({
    message: expect.stringContaining('needs 2.38'),
    repair: expect.stringContaining('install git'),
  });
});

test.each(['2.38.0', '2.100.1.vfs.0', '3.0.0'])('git %s is accepted', async (version) => {
  expect(await openWith(version)).toMatchObject({ repo });
});
