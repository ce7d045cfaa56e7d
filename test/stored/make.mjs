// Has a release store what users store, and packs that as a fixture: node test/stored/make.mjs RELEASE_FOLDER NAME
// It needs `temporal` on PATH, and the release built.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { replaceInFiles } from './paths.mjs';

const [release, name] = [resolve(process.argv[2]), process.argv[3]];
const root = mkdtempSync(join(tmpdir(), 'stored-'));
const [agent, state] = [join(root, 'agent'), join(root, 'state')];
const env = { PATH: process.env.PATH, HOME: join(root, 'home'), NIGHTSHIFT_HOME: state, TZ: 'UTC' };
const run = (cwd, program, ...args) => execaSync(program, args, { cwd, env, extendEnv: false }).stdout;
const cli = (cwd, ...args) => JSON.parse(run(cwd, 'node', join(release, 'dist/nightshift.js'), ...args, '--json'));

for (const folder of [agent, env.HOME]) mkdirSync(folder);
writeFileSync(join(env.HOME, '.gitconfig'), '[user]\n\tname = Test\n\temail = test@example.com\n');
cpSync(new URL('../support/scripted-agent.mjs', import.meta.url), join(agent, 'agent.mjs'));
writeFileSync(join(agent, 'calls.jsonl'), '');
writeFileSync(
  join(agent, 'script.mjs'),
  `export default async ({ step, title, raised, until, unavailable, write }) => {
  if (raised('later')) return;
  if (title === 'Be implementing' && step === 'implement') await write('draft.txt', 'half done\\n'), await until('later');
  if (title === 'Be blocked' && step === 'implement') return { outcome: 'blocked', blocker: { symptom: 'Which?', needs: 'Say which.' } };
  if (title === 'Wait for a review' && step === 'review') unavailable(new Date(Date.now() + 3_600_000).toISOString());
};\n`,
);

function project(folder, ...titles) {
  const repo = join(root, folder);
  const as = (role) => `{ kind: command, run: [node, ${agent}/agent.mjs, ${agent}, ${role}] }`;
  for (const [path, ...flags] of [[repo], [`${repo}.git`, '--bare']])
    run(root, 'git', 'init', '--template=', '-b', 'main', ...flags, path);
  writeFileSync(join(repo, 'TODO.md'), titles.map((title) => `- [ ] ${title}\n`).join(''));
  const settings = [
    "checks: ['true']",
    'parallel: 2',
    'limits: { night: 6h, retry: 1s }',
    `sandbox: { write: [${agent}] }`,
  ];
  const agents = ['agents:', `  implementer: ${as('implementer')}`, `  reviewer: ${as('reviewer')}`];
  writeFileSync(join(repo, 'nightshift.yaml'), [...settings, ...agents, ''].join('\n'));
  for (const args of ['add -A', 'commit -m Start', `remote add origin ${repo}.git`, 'push -u origin main'])
    run(repo, 'git', ...args.split(' '));
  return repo;
}

const ended = project('ended', 'Be done', 'Be blocked');
execaSync('node', [join(release, 'dist/nightshift.js'), 'start', '--wait'], {
  cwd: ended,
  env,
  extendEnv: false,
  reject: false,
});
cli(ended, 'schedule', 'add', '--at', '02:30', '--days', 'mon', '--max-tasks', '3');
const waiting = project('waiting', 'Wait for a review');
cli(waiting, 'start', '--wait');
const running = project('running', 'Be done before', 'Be implementing', 'Come after\n  After: Be implementing');
const { temporal } = cli(running, 'start');
while (cli(running, 'status').tasks[0].status !== 'done') await sleep(200);

// A request that the night has not yet seen.
const { address, pids } = cli(running, 'service', 'status');
process.kill(pids.worker, 'SIGSTOP');
const request = JSON.stringify({ id: 'request:pending', request: { is: 'add', text: 'Be asked for' } });
const to = ['--address', address, '--identity', 'user', '--workflow-id', temporal.workflowId];
run(root, 'temporal', 'workflow', 'signal', ...to, '--name', 'request', '--input', request);
cli(running, 'service', 'stop');

const stored = readdirSync(root, { recursive: true }).map((path) => join(root, path));
for (const path of stored.filter((path) => /(\.reserve|temporal\/temporal|service\/\w+\.log)$/.test(path)))
  rmSync(path);
const storedAt = Date.now();
writeFileSync(join(root, 'stored-at'), String(storedAt));
const { temporal: program } = JSON.parse(readFileSync(join(state, 'service', 'launch.json')));
replaceInFiles(root, {
  [program]: '@TEMPORAL@',
  [root]: '@ROOT@',
  [env.PATH]: '@PATH@',
  [process.execPath]: '@NODE@',
  [release]: '@RELEASE@',
});
const archive = new URL(`fixtures/${name}.tar.gz`, import.meta.url).pathname;
run(root, 'tar', '--numeric-owner', '-czf', archive, '.');
console.log(`Wrote ${archive}, ${readFileSync(archive).length} bytes.`);
// The agent that is still at work ends with its folder.
rmSync(root, { recursive: true });
