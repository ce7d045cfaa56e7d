// The `command` agent that replays history: node replay-agent.mjs PATCHES, a JSON list with each task's patch in base64.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { step, task } = JSON.parse(readFileSync(0, 'utf8'));

function answer() {
  if (step === 'ping' || step === 'plan') return {};
  if (step === 'review' || step === 'challenge') return { verdict: 'approve', testEditsAccepted: true };
  if (step === 'fix')
    return { outcome: 'blocked', blocker: { symptom: 'The merged commit was handed back.', needs: 'A look at why.' } };
  const patch = JSON.parse(readFileSync(process.argv[2], 'utf8'))[task.number - 1];
  execFileSync('git', ['apply', '--whitespace=nowarn'], { input: Buffer.from(patch, 'base64') });
  return { outcome: 'complete', commit: `fix: replay commit ${task.number}`, summary: task.title };
}

console.log(JSON.stringify(answer()));
