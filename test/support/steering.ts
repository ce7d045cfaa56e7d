import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { serviceStatus } from '../../src/service/status.js';
import { eventually } from './eventually.js';

/** An implementer that leaves some work, then holds on beside a child process until `go-N` is raised. */
export const holdsOn = async ({ step, number, write, folder, until, data }) => {
  if (step === 'plan') return data;
  if (step !== 'implement') return;
  write(`draft-${number}.txt`, 'half done\n');
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 600_000)', `${folder}/child-${number}`]);
  write(`${folder}/holding-${number}`, '');
  await until(`go-${number}`);
  child.kill();
};

export const holding = (night, number) =>
  eventually(() => existsSync(join(night.folder, `holding-${number}`)), `task ${number} holds on`);

export async function childIsAlive(night, number) {
  const { stdout } = await execa('ps', ['-axww', '-o', 'args']);
  return stdout.includes(`${night.folder}/child-${number}`);
}

/** Sends a signal with Temporal's own CLI. */
export async function signal(night, name, input) {
  const { address } = await serviceStatus(night.env);
  const to = ['--address', address, '--workflow-id', night.record.temporal.workflowId];
  const args = ['workflow', 'signal', ...to, '--name', name, ...(input === undefined ? [] : ['--input', input])];
  await execa('temporal', args, { env: night.env, extendEnv: false });
}

export const noted = (night, words) => night.until(({ timeline }) => timeline.some(({ text }) => text.includes(words)));

export const reaches = (night, number, status) => night.until(() => night.task(number)?.status === status);
