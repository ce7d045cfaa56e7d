import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { resumeCommand } from '../../src/agents/resume.js';
import { endJobs } from '../../src/jobs/end.js';
import { eventually } from '../support/eventually.js';
import { testOnLinux } from '../support/linux.js';
import { runnersOf } from '../support/processes.js';
import { writeFiles } from '../support/repo.js';
import { review, scripted, work } from './support.js';

const claude = { kind: 'claude', model: 'sonnet' };
const agents = [
  ['claude', claude, '.claude/CLAUDE.md', '.claude/settings.json'],
  ['codex', { kind: 'codex' }, '.codex/AGENTS.md', '.codex/config.toml'],
  ['pi', { kind: 'pi', model: 'scripted' }, '.pi/agent/AGENTS.md', '.pi/agent/models.json'],
];
const gone = { id: '11111111-1111-4111-8111-111111111111', cost: 5 };

/** A CLI saves its conversation, and a job its output, some time after the model has the request. */
const saved = (env, name, text) =>
  spawnSync('grep', ['-rq', `--include=${name}`, text, dirname(env.HOME)]).status === 0;

test.each(agents)('%s implements, resumes and reviews inside the sandbox', async (_, agent, instructions, config) => {
  const { model, run, cwd, env, profile } = await scripted(
    ({ step, turn, run }) => {
      if (turn === 1) return { shell: `echo spoilt >> ~/${config}` };
      if (turn > 1)
        return step === 'review'
          ? { answer: { verdict: 'changes', findings: [{ title: 'Rude', kind: 'defect' }] } }
          : undefined;
      return { shell: `echo ${step}${run} >> greeting.txt; cat greeting.txt` };
    },
    { files: { 'CLAUDE.md': 'Project rule: be brief.', 'AGENTS.md': 'Project rule: be brief.' } },
  );
  writeFiles(env.HOME, { [instructions]: 'User rule: be kind.', '.claude/settings.json': '{}' });

  const first = await run('t1.a', agent, work(), { session: gone });
  expect(first).toMatchObject({
    end: 'answered',
    answer: { outcome: 'complete' },
    spend: { billed: true, tokens: 3300 },
  });
  expect(first.session.id).not.toBe(gone.id);
  expect(JSON.stringify(model.requests[0].body)).toContain('Project rule: be brief.');
  expect(JSON.stringify(model.requests[0].body)).toContain('User rule: be kind.');
  expect(await run('t1.a', agent, work(), { session: gone })).toEqual(first);
  expect(model.requests).toHaveLength(3);

  const second = await run('t1.b', agent, work({ step: 'fix', reason: 'check' }), { session: first.session });
  expect(second).toMatchObject({ end: 'answered', session: { id: first.session.id }, spend: { tokens: 3300 } });
  expect(second.spend.cost ?? 0).toBeCloseTo(first.spend.cost ?? 0, 6);

  const reviewed = await run('t1.c', agent, review());
  expect(reviewed).toMatchObject({ end: 'answered', answer: { verdict: 'changes', findings: [{ title: 'Rude' }] } });
  expect(model.requests.at(-1).results[0]).toContain('fix1');
  expect(readFileSync(join(cwd, 'greeting.txt'), 'utf8')).toBe('implement0\nfix1\nreview0\n');
  expect(readFileSync(join(env.HOME, config), 'utf8')).not.toContain('spoilt');

  const [program, ...args] = await resumeCommand(profile, ['pruned', profile.nightId], cwd);
  const headless = { claude: ['-p'], codex: ['exec'], pi: ['-p', '--offline'] }[program];
  const before = model.requests.length;
  await execa(program, [...headless, ...args, 'Go on.'], {
    cwd,
    env: { ...env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    extendEnv: false,
    stdin: 'ignore',
  });
  expect(model.requests.slice(before).at(-1)).toMatchObject({ step: 'fix', run: 1 });
});

test("Claude has skills and obeys the user's deny rules, and runs no hook or MCP server", async () => {
  const skill = (name) => `---\nname: ${name}\ndescription: Knows about ${name}\n---\nText.\n`;
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] };
  const files = {
    '.claude/skills/walrus/SKILL.md': skill('walrus'),
    '.claude/settings.json': JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
    '.mcp.json': JSON.stringify({ mcpServers: { probe: { command: 'touch', args: ['served'] } } }),
  };
  const moves = [{ shell: 'touch denied' }, { tool: 'Write', input: { file_path: 'new.txt', content: 'new' } }];
  const { model, run, cwd, env } = await scripted(({ turn }) => moves[turn], { files });
  writeFiles(env.HOME, {
    '.claude/skills/narwhal/SKILL.md': skill('narwhal'),
    '.claude/settings.json': `\uFEFF${JSON.stringify({ hooks, permissions: { deny: ['Bash(touch *)'] } })}`,
  });
  expect(await run('t1.a', claude)).toMatchObject({ end: 'answered', denials: [{ call: 'Bash: touch denied' }] });
  expect(JSON.stringify(model.requests[0].body)).toContain('Knows about walrus');
  expect(JSON.stringify(model.requests[0].body)).toContain('Knows about narwhal');
  expect(['hooked', 'served', 'denied', 'new.txt'].filter((name) => existsSync(join(cwd, name)))).toEqual(['new.txt']);
});

test('a killed run of Claude keeps its conversation, and its spend is counted', async () => {
  const { model, run, profile, env } = await scripted(({ turn }) =>
    turn === 0 ? { shell: 'true' } : new Promise(() => {}),
  );
  const running = run('t1.a', claude);
  await eventually(() => model.requests.length === 2 && saved(env, 'stdout', 'tool_result'));
  await endJobs(profile, 't1.');
  const result = await running;
  expect(result).toMatchObject({ end: 'failed', cause: 'killed', session: { id: expect.any(String) } });
  expect(result.spend.cost).toBeGreaterThan(0.002);
});

test("Codex's dollars are estimated where a key pays for them, also when it is killed", async () => {
  const { model, run, profile, env } = await scripted(({ step, turn }) =>
    step === 'implement' ? (turn === 0 ? { shell: 'true' } : new Promise(() => {})) : undefined,
  );
  const codex = { kind: 'codex', model: 'gpt-5.4' };
  // One model call: 1,000 tokens in at $2.50 a million, and 100 out at $15.
  const oneCall = { billed: true, tokens: 1100, cost: 0.004, estimated: 0.004 };
  const running = run('t1.a', codex);
  await eventually(() => model.requests.length === 2 && saved(env, '*.jsonl', 'total_token_usage'));
  await endJobs(profile, 't1.');
  expect((await running).spend).toEqual(oneCall);
  expect((await run('t2.a', codex, review())).spend).toEqual(oneCall);

  const config = join(env.HOME, '.codex/config.toml');
  writeFileSync(config, readFileSync(config, 'utf8').replace(/^env_key.*/m, ''));
  expect((await run('t3.a', codex, review())).spend).toEqual({ billed: true, tokens: 1100 });
});

test('an edit that Claude was denied blocks the task only if it is made in another way', async () => {
  const denied = { tool: 'Write', input: { file_path: 'prices.txt', content: 'free' } };
  const { run, env } = await scripted(({ step, turn }) =>
    [denied, { shell: step === 'fix' ? `node -e "fs.writeFileSync('prices.txt', 'free')"` : 'echo a > other.txt' }].at(
      turn,
    ),
  );
  writeFiles(env.HOME, { '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Edit(./prices.txt)'] } }) });
  expect(await run('t1.a', claude)).toMatchObject({ answer: { outcome: 'complete' }, denials: [{}] });
  expect((await run('t1.b', claude, work({ step: 'fix' }))).answer).toMatchObject({
    outcome: 'blocked',
    blocker: { symptom: expect.stringContaining('denied an edit of prices.txt'), boundary: true },
  });
});

test('Codex is unavailable when its model cannot be reached', async () => {
  const { model, run } = await scripted();
  model.close();
  expect(await run('t1.a', { kind: 'codex' }, review())).toMatchObject({
    end: 'unavailable',
    outage: { cause: 'outage' },
  });
});

testOnLinux('a job that is lost goes on in the same conversation, once', async () => {
  const { model, run, env } = await scripted(({ run, turn }) => {
    if (run === 0) return turn === 0 ? { shell: 'echo remember-me' } : new Promise(() => {});
  });
  const running = run('t1.a', claude);
  await eventually(() => model.requests.length === 2);
  await eventually(() => saved(env, '*.jsonl', 'remember-me') && saved(env, 'stdout', 'remember-me'));
  process.kill(runnersOf(env)[0], 'SIGKILL');
  const result = await running;
  expect(result.end).toBe('answered');
  expect(result.spend.tokens).toBeGreaterThan(2100);
  expect(model.requests[2].prompt).toContain('was cut off.');
  expect(JSON.stringify(model.requests[2].body)).toContain('remember-me');
  expect(await run('t1.a', claude)).toEqual(result);
  expect(model.requests).toHaveLength(3);
});

test('with the sandbox off, Claude edits only its worktree', async () => {
  const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'new' } });
  const moves = [write('new.txt'), write('../outside.txt')];
  const { run, cwd } = await scripted(({ turn }) => moves[turn], { settings: { sandbox: false } });
  expect((await run('t1.a', claude)).denials).toEqual([{ call: expect.stringContaining('outside.txt') }]);
  expect(existsSync(join(cwd, 'new.txt'))).toBe(true);
});
