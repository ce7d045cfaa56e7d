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

/** Runs `temporal workflow …` against the night's server, and gives its JSON. */
export async function temporal({ env }, ...args) {
  const { address, codec } = await serviceStatus(env);
  const decrypting = codec ? ['--codec-endpoint', codec] : [];
  const { stdout } = await execa('temporal', ['workflow', ...args, ...decrypting, '--address', address, '-o', 'json'], {
    env,
    extendEnv: false,
  });
  return stdout.trim() && JSON.parse(stdout);
}

export const signal = (night, name, input) =>
  temporal(
    night,
    'signal',
    '-w',
    night.record.temporal.workflowId,
    '--name',
    name,
    ...(input === undefined ? [] : ['--input', input]),
  );

export const noted = (night, words) => night.until(({ timeline }) => timeline.some(({ text }) => text.includes(words)));

export const reaches = (night, number, status) => night.until(() => night.task(number)?.status === status);
