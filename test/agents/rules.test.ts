import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { probeAgents } from '../../src/preflight/agents.js';
import { tempDir, writeFiles } from '../support/repo.js';
import { compare, review, scripted } from './support.js';

const json = JSON.stringify;
const skill = (name, description = `MARK-${name}`) => `---\nname: ${name}\ndescription: ${description}\n---\nText.\n`;

function link(path, target) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

const marks = (names) =>
  names
    .split(/\s+/)
    .map((name) => `MARK-${name}`)
    .sort();

test('Claude gets the instructions, skills and key that it gets by hand, and a worktree can open no file', async () => {
  const moves = [
    { tool: 'Read', input: { file_path: 'src/a.txt' } },
    { tool: 'Skill', input: { skill: 'stowed' } },
    { tool: 'Skill', input: { skill: 'deploy' } },
  ];
  const files = {
    'CLAUDE.md': 'MARK-project @docs/tracked.md @~/outside.md `@~/closed.md`',
    'docs/tracked.md': 'MARK-tracked @untracked.md',
    'src/a.txt': 'a',
    'lib/b.txt': 'b',
  };
  const place = await scripted(({ turn }) => moves[turn], { files, env: { ANTHROPIC_API_KEY: '' } });
  const { repo, cwd, env } = place;
  const market = join(env.HOME, 'market');
  writeFiles(env.HOME, {
    'dotfiles/CLAUDE.md': 'MARK-user @style.md',
    'dotfiles/style.md': 'MARK-style @~/notes/my\\ deep.md#part',
    'dotfiles/SKILL.md': skill('stowed'),
    'dotfiles/rule.md': 'MARK-rule',
    'notes/my deep.md': 'MARK-deep',
    'outside.md': 'MARK-outside',
    'closed.md': 'MARK-closed',
    '.vault/key': 'dummy-helper-key',
    '.claude/key.sh': '#!/bin/sh\ncat ~/.vault/key\n',
    '.claude/commands/deploy.md': 'MARK-command',
    '.claude/rules/unused.md': '---\npaths: ["lib/**"]\n---\nMARK-unused',
    '.claude/settings.json': json({ apiKeyHelper: '~/.claude/key.sh' }),
    '.claude.json': json({ projects: { [repo]: { hasClaudeMdExternalIncludesApproved: true } } }),
    'market/.claude-plugin/marketplace.json': json({
      name: 'mine',
      owner: { name: 'Me' },
      plugins: [{ name: 'kit', source: './kit' }],
    }),
    'market/kit/.claude-plugin/plugin.json': json({ name: 'kit' }),
    'market/kit/skills/plugged/SKILL.md': skill('plugged'),
  });
  link(join(env.HOME, '.claude/CLAUDE.md'), '../dotfiles/CLAUDE.md');
  link(join(env.HOME, '.claude/rules/team/rule.md'), '../../../dotfiles/rule.md');
  link(join(env.HOME, '.claude/skills/stowed/SKILL.md'), '../../../dotfiles/SKILL.md');
  const options = { cwd: repo, env: { ...env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }, extendEnv: false };
  await execa('claude', ['plugin', 'marketplace', 'add', market], options);
  await execa('claude', ['plugin', 'install', 'kit@mine'], options);
  writeFiles(repo, {
    'CLAUDE.local.md': 'MARK-local',
    '../CLAUDE.md': 'MARK-above',
    'docs/untracked.md': 'MARK-untracked',
    'src/CLAUDE.local.md': 'MARK-nested',
    'lib/CLAUDE.local.md': 'MARK-elsewhere',
    '.claude/skills/private/SKILL.md': skill('private'),
    '.claude/settings.local.json': json({ model: 'claude-haiku-4-5' }),
  });
  writeFiles(cwd, {
    'CLAUDE.md': `${files['CLAUDE.md']} @~/closed.md`,
    '.claude/settings.json': json({ apiKeyHelper: 'cat ~/closed.md', model: 'opus' }),
  });

  const { byHand, atNight } = await compare(place, { kind: 'claude' }, review());
  expect(byHand.marks).toEqual(
    marks('user style deep rule stowed command plugged above project tracked untracked outside local nested private'),
  );
  expect(atNight).toEqual({ ...byHand, results: expect.anything() });
  expect(atNight.key).toContain('dummy-helper-key');
  expect((await execa('git', ['status', '-s', '--ignored'], { cwd })).stdout).toBe(' M CLAUDE.md\n?? .claude/');
});

test('Claude reads files as people save them, by hand and at night alike', async () => {
  const saved = (...lines) => `\uFEFF${lines.join('\r\n')}\r\n`;
  const moves = [{ tool: 'Read', input: { file_path: 'apps/my app/[id]/a.txt' } }, { shell: 'rm README.md' }];
  const files = {
    'README.md': 'Text.',
    'apps/my app/[id]/a.txt': 'a',
    'apps/other/b.txt': 'b',
    '.gitignore': '*.local.*\n.claude/\n',
  };
  const place = await scripted(({ turn }) => moves[turn], { files });
  const notes = ['first', 'fenced', 'indented', 'commented', 'listed', 'bold', 'quoted', 'cell', 'linked', 'unused'];
  writeFiles(place.env.HOME, { '.claude/CLAUDE.md': saved('@~/home.md'), 'home.md': saved('MARK-home') });
  writeFiles(place.repo, {
    ...Object.fromEntries(notes.map((name) => [`notes/${name}.md`, `MARK-${name}`])),
    'CLAUDE.local.md': saved(
      ...['@notes/first.md', '```', '@notes/fenced.md', '```', '', '    @notes/indented.md', ''],
      ...['<!-- MARK-comment @notes/commented.md -->', '', '- @notes/listed.md', '', '**@notes/bold.md**', ''],
      ...['> @notes/quoted.md', '', '| a |', '|---|', '| @notes/cell.md |', '', '[@notes/linked.md](x)', ''],
      ...['<details>', '@notes/unused.md', '</details>', '', '<!-- Mine --> @my\\ notes/ping.md'],
    ),
    'my notes/ping.md': saved('MARK-ping @pong.md'),
    'my notes/pong.md': saved('MARK-pong @ping.md @../CLAUDE.local.md'),
    'apps/my app/[id]/CLAUDE.local.md': saved('MARK-nested'),
    'apps/my app/.claude/CLAUDE.md': saved('MARK-nested-folder'),
    'apps/my app/.claude/rules/all.md': saved('MARK-nested-rule'),
    'apps/other/CLAUDE.local.md': saved('MARK-other'),
    '.claude/rules/near.md': saved('---', 'paths:', '  - "apps/**/*.txt"', '---', 'MARK-near'),
    '.claude/rules/far.md': saved('---', 'paths: lib/**', '---', 'MARK-far'),
    '.claude/settings.local.json': saved(json({ permissions: { ask: ['Bash(rm:*)'] } })),
  });
  const { byHand, atNight } = await compare(place, { kind: 'claude' });
  expect(byHand.marks).toEqual(expect.arrayContaining(marks('home first ping pong nested near')));
  expect(atNight.marks).toEqual(byHand.marks);
  expect([place.repo, place.cwd].map((folder) => existsSync(join(folder, 'README.md')))).toEqual([true, true]);
});

test.each([
  ['came with a clone in a trusted folder', '.claude/settings.json', 'project'],
  ['an agent left in its worktree', '.claude/settings.local.json', 'task'],
])('a key command that %s is not run', async (_, file, where) => {
  const settings = { [file]: json({ apiKeyHelper: 'touch ran; echo dummy-key' }) };
  const { profile, run, repo, root, env, git } = await scripted(() => ({ status: 400 }), {
    files: where === 'project' ? settings : undefined,
    env: { ANTHROPIC_API_KEY: '' },
  });
  writeFiles(env.HOME, { '.claude.json': json({ projects: { [root]: { hasTrustDialogAccepted: true } } }) });
  if (where === 'task') {
    profile.repo = join(`${repo}.nightshift`, 'task');
    git('worktree', 'add', '--detach', profile.repo);
    writeFiles(profile.repo, settings);
  }
  const { end } = await run('t1.a', { kind: 'claude' });
  expect({ end, ran: existsSync(join(profile.repo, 'ran')) }).toEqual({ end: 'unavailable', ran: false });
});

test('a broken settings file is not called a missing login', async () => {
  const { profile, repo } = await scripted(undefined, { settings: { agents: { reviewer: { kind: 'claude' } } } });
  writeFiles(repo, { '.claude/settings.local.json': '{\n  // Mine\n  "permissions": {"deny": ["Bash(rm:*)"]}\n}' });
  const { verdicts } = await probeAgents(profile, tempDir());
  expect(verdicts[0]).toMatchObject({
    verdict: 'refuse',
    text: expect.stringMatching(/cannot run, .*settings\.local\.json is not valid/),
  });
});

test("Claude's deny rules refuse the same calls by hand and in a worktree", async () => {
  const names = ['local', 'absolute', 'starred', 'relative', 'free'];
  const moves = [
    { shell: 'rm README.md' },
    ...names.map((name) => ({ tool: 'Write', input: { file_path: `${name}/new.txt`, content: 'new' } })),
    { tool: 'Write', input: { file_path: 'free/local/new.txt', content: 'new' } },
  ];
  const place = await scripted(({ turn }) => moves[turn]);
  const { repo, cwd, env, root } = place;
  const deny = (...rules) => json({ permissions: { deny: rules } });
  writeFiles(repo, { '.claude/settings.local.json': deny('Bash(rm:*)', 'Edit(/local/**)', 'Edit(./relative/**)') });
  writeFiles(env.HOME, {
    '.claude/settings.json': deny(`Edit(/${repo}/absolute/**)`, `Edit(/${root}/pro*/starred/**)`, 'Edit(/free/**)'),
  });
  await compare(place, { kind: 'claude' });
  const paths = ['README.md', ...moves.slice(1).map(({ input }) => input.file_path)];
  for (const folder of [repo, cwd]) {
    const present = paths.filter((path) => existsSync(join(folder, path)));
    expect(present).toEqual(['README.md', 'free/new.txt', 'free/local/new.txt']);
  }
});

test("from a linked worktree, the main checkout's local settings hold", async () => {
  const place = await scripted(({ turn }) => (turn ? undefined : { shell: 'rm README.md' }));
  const linked = join(place.root, 'linked');
  place.git('worktree', 'add', '--detach', linked);
  place.profile.repo = linked;
  writeFiles(place.repo, { '.claude/settings.local.json': json({ permissions: { deny: ['Bash(rm:*)'] } }) });
  await compare({ ...place, repo: linked }, { kind: 'claude' });
  expect([linked, place.cwd].map((folder) => existsSync(join(folder, 'README.md')))).toEqual([true, true]);
});

test('Codex gets the files, rules and key that its configuration names', async () => {
  const files = {
    'AGENTS.md': 'MARK-replaced',
    '.codex/config.toml': 'developer_instructions = "MARK-project"',
    '.codex/rules/own.rules': 'prefix_rule(pattern=["touch"], decision="forbidden")',
  };
  const place = await scripted(({ turn }) => (turn ? undefined : { shell: 'touch made' }), { files });
  const { repo, cwd, env } = place;
  const usual = readFileSync(join(env.HOME, '.codex/config.toml'), 'utf8').replace(/^env_key.*/m, '');
  writeFiles(env.HOME, {
    '.codex/config.toml': `model_instructions_file = "base.md"\nexperimental_compact_prompt_file = "~/.compact.md"
${usual}auth = { command = "cat", args = ["key"], cwd = "${env.HOME}/.codex" }\n[projects."${repo}"]\ntrust_level = "trusted"\n`,
    '.codex/key': 'dummy-command-key',
    '.codex/base.md': 'MARK-base',
    '.codex/AGENTS.md': 'MARK-user',
    '.codex/skills/own/SKILL.md': skill('MARK-own', 'Codex lists names alone'),
    '.compact.md': 'Be brief.',
    'dotfiles/shared/SKILL.md': skill('MARK-shared', 'Shared'),
  });
  link(join(env.HOME, '.agents/skills/shared'), '../../dotfiles/shared');
  writeFiles(repo, { 'AGENTS.override.md': 'MARK-override' });
  writeFiles(cwd, { '.codex/config.toml': `model_instructions_file = "${env.HOME}/.codex/key"` });

  const { byHand, atNight } = await compare(place, { kind: 'codex' });
  expect(byHand.marks).toEqual(marks('base user project override own shared'));
  expect(atNight).toEqual({ ...byHand, results: expect.anything() });
  expect([repo, cwd].filter((folder) => existsSync(join(folder, 'made')))).toEqual([]);
});

test('pi gets the files and the key that its configuration names', async () => {
  const place = await scripted();
  const { repo, env } = place;
  const models = readFileSync(join(env.HOME, '.pi/agent/models.json'), 'utf8');
  writeFiles(env.HOME, {
    '.pi/agent/models.json': `// Mine\r\n${models.replace('SCRIPTED_KEY', '!cat ~/.vault/key')}`.replace(/}$/, ',}'),
    '.pi/agent/settings.json': json({ skills: ['../more', '~/.claude/skills'] }),
    '.pi/agent/AGENTS.md': 'MARK-user',
    '.pi/more/near/SKILL.md': skill('near'),
    '.claude/skills/far/SKILL.md': skill('far'),
    '.vault/key': 'dummy-command-key',
  });
  writeFiles(repo, { 'AGENTS.md': 'MARK-untracked', '../AGENTS.md': 'MARK-above' });
  const { byHand, atNight } = await compare(place, { kind: 'pi' });
  expect(byHand.marks).toEqual(marks('user near far untracked above'));
  expect(atNight).toEqual(byHand);
});

test('preflight names what a night cannot keep, and a key command that fails', async () => {
  const files = { 'CLAUDE.md': '@~/outside.md', '.claude/settings.json': json({ apiKeyHelper: 'touch ran' }) };
  const { profile, repo, env } = await scripted(undefined, { files, env: { ANTHROPIC_API_KEY: '' } });
  writeFiles(env.HOME, {
    'outside.md': 'Text.',
    '.claude/settings.json': json({ apiKeyHelper: 'exit 3', hooks: { Stop: [] }, env: { DATABASE: 'test' } }),
    '.codex/config.toml': 'model_instructions_file = "gone.md"',
  });
  writeFiles(repo, { '.claude/settings.local.json': json({ permissions: { ask: ['Bash', 'Bash(git push:*)'] } }) });
  const { verdicts } = await probeAgents(profile, tempDir());
  expect(verdicts.map(({ verdict, text }) => `${verdict} ${text}`)).toEqual(
    [
      /^refuse .*apiKeyHelper failed with status 3/,
      /^warn .*model_instructions_file, .*gone\.md, does not exist/,
      /without hooks in /,
      /does not get DATABASE/,
      /apiKeyHelper in .* is not run/,
      /ask rule Bash in .*settings\.local\.json denies Claude every/,
      /will not load .*outside\.md/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(existsSync(join(repo, 'ran'))).toBe(false);
});
