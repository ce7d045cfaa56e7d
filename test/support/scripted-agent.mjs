// The `command` agent of the whole-night tests: node scripted-agent.mjs FOLDER ROLE.
// FOLDER holds the test's script, and takes one line for each call.
import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [folder, role] = process.argv.slice(2);
const request = JSON.parse(fs.readFileSync(0, 'utf8'));
const log = join(folder, 'calls.jsonl');
// The last line is empty, or another agent is still writing it.
const earlier = fs.readFileSync(log, 'utf8').split('\n').slice(0, -1).map(JSON.parse);
const number = request.task?.number;
const nth =
  earlier.filter((call) => call.step === request.step && call.task?.number === number && call.role === role).length + 1;
fs.appendFileSync(log, `${JSON.stringify({ ...request, schema: undefined, role, at: Date.now() })}\n`);

const tools = {
  ...request,
  role,
  number,
  title: request.task?.title,
  /** 1 for this role's first call of this step for this task. */
  nth,
  fs,
  sleep,
  folder,
  read: (path) => fs.readFileSync(path, 'utf8'),
  write(path, text) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, text);
  },
  sh: (command) => execSync(command, { encoding: 'utf8', stdio: 'pipe' }),
  /** Whether the test has called `night.raise(name)`. */
  raised: (name) => fs.existsSync(join(folder, name)),
  async until(name) {
    // Jobs outlive the service, so after a failed test only the loss of the log ends this one.
    for (; !tools.raised(name); await sleep(50)) fs.accessSync(log);
  },
  unavailable(retryAt) {
    console.log(JSON.stringify({ retryAt }));
    process.exit(75);
  },
};

function usual() {
  if (request.step === 'ping' || request.step === 'plan') return {};
  if (request.step === 'review' || request.step === 'challenge') return { verdict: 'approve' };
  tools.write(`task-${number}.txt`, `${request.step} ${nth}\n`);
  return { outcome: 'complete', commit: `feat: do task ${number}`, summary: `Did task ${number}.` };
}

const { default: script, data } = await import(join(folder, 'script.mjs'));
console.log(JSON.stringify((await script({ ...tools, data })) ?? usual()));
