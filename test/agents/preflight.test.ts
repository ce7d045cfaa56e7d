import { probeAgents } from '../../src/preflight/agents.js';
import { testOnLinux } from '../support/linux.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { scripted, shellAgent, workplace } from './support.js';

test('each distinct agent is pinged once, and a reviewer that is logged out only warns', async () => {
  const { model, profile } = await scripted(({ api }) => (api === 'openai' ? { status: 401 } : undefined));
  const { verdicts, outages } = await probeAgents(profile, tempDir());
  expect(verdicts).toEqual([
    { verdict: 'ok', text: 'Claude (implementer, planner, stand-in) answers. Its API key will be billed.' },
    {
      verdict: 'warn',
      text: expect.stringContaining('Codex (reviewer) is not logged in'),
      repair: 'Set a valid SCRIPTED_KEY.',
    },
  ]);
  expect(Object.keys(outages)).toEqual(['reviewer']);
  expect(model.requests.filter(({ api }) => api === 'anthropic')).toHaveLength(1);
});

test('an implementer that is logged out refuses at once, and one family warns', async () => {
  const settings = { agents: { reviewer: { kind: 'claude', model: 'sonnet' } } };
  const { model, profile } = await scripted(() => ({ status: 401 }), { settings });
  expect((await probeAgents(profile, tempDir())).verdicts).toMatchObject([
    { verdict: 'refuse', repair: expect.stringContaining('ANTHROPIC_API_KEY') },
    { verdict: 'warn', text: expect.stringContaining('one model family') },
  ]);
  expect(model.requests.length).toBeLessThan(4);
});

test('a CLI whose install script never ran is named with an install that runs it', async () => {
  const bin = tempDir();
  writeFiles(bin, { claude: '#!/bin/sh\nexit 126\n' });
  const { profile } = workplace({ settings: { agents: { reviewer: shellAgent('echo {}') } } });
  profile.env.PATH = `${bin}:${profile.env.PATH}`;
  expect((await probeAgents(profile, tempDir())).verdicts[0]).toMatchObject({
    verdict: 'refuse',
    text: expect.stringContaining('does not start'),
    repair: expect.stringContaining('--allow-scripts=@anthropic-ai/claude-code'),
  });
});

testOnLinux("a machine that cannot keep an agent's shell from its key is warned of", async () => {
  const bin = tempDir();
  writeFiles(bin, { unshare: '#!/bin/sh\nexit 1\n', codex: '#!/bin/sh\n' });
  const { profile } = workplace({ settings: { agents: { implementer: shellAgent('echo {}') } } });
  profile.env.PATH = `${bin}:${profile.env.PATH}`;
  expect((await probeAgents(profile, tempDir())).verdicts.at(-1).repair).toContain('util-linux');
});

test('an old CLI is named with its upgrade, and a limit only warns', async () => {
  const bin = tempDir();
  writeFiles(bin, { codex: '#!/bin/sh\necho codex-cli 0.9.0\n' });
  const implementer = shellAgent(`echo '{"retryAt":"2030-01-01T00:00:00Z"}'; exit 75`);
  const { profile } = workplace({ settings: { agents: { implementer } } });
  profile.env.PATH = `${bin}:${profile.env.PATH}`;
  expect((await probeAgents(profile, tempDir())).verdicts).toMatchObject([
    { verdict: 'warn', text: expect.stringContaining('usage limit') },
    {
      verdict: 'warn',
      text: expect.stringContaining('0.9.0 is too old'),
      repair: 'Run: npm install -g @openai/codex@latest',
    },
  ]);
});
