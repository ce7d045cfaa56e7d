import { belongingOf } from '../../src/git/team.js';
import { makeRepo } from '../support/repo.js';

const made = makeRepo();

async function teamOf(url, user) {
  made.git('remote', 'set-url', 'origin', url);
  return (await belongingOf({ repo: made.repo, env: { ...made.env, NIGHTSHIFT_USER: user } })).team;
}

test.each([
  ['git@example.com:Acme/app.git', 'https://me:token@example.com/acme/app'],
  ['ssh://git@example.com:22/acme/app.git', 'https://example.com/acme/app/'],
  [made.origin, `${made.repo}/../origin.git`],
  [`file://${made.origin}`, '../origin.git'],
])('%s and %s are one origin', async (one, other) => {
  expect(await teamOf(one)).toBe(await teamOf(other));
});

test('another origin or another user is another team', async () => {
  const teams = [await teamOf('h:a/app'), await teamOf('h:b/app'), await teamOf('h:a/app', 'someone-else')];
  expect(new Set(teams).size).toBe(3);
});
