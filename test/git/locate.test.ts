import { hasCommits, readFromDefaultBranch } from '../../src/git/locate.js';
import { makeRepo, writeFiles } from '../support/repo.js';

test('a damaged repository does not pass for an empty one', async () => {
  const { profile, repo } = makeRepo();
  const made = profile();
  writeFiles(repo, { '.git/config': '[torn' });
  await expect(hasCommits(made)).rejects.toThrow(/bad config/);
  await expect(readFromDefaultBranch(made, 'README.md')).rejects.toThrow(/bad config/);
});
