// Replays the histories on stdin against the built workflows, and prints the errors.
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Worker } from '@temporalio/worker';

const workflowBundle = { codePath: fileURLToPath(new URL('../../dist/workflows.js', import.meta.url)) };
const errors = [];
for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, await json(process.stdin)))
  if (error) errors.push(`${workflowId}: ${error}`);
console.log(JSON.stringify(errors));
