import { mkdir } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { writeFile } from 'atomically';
import { execa } from 'execa';
import { claudeTokenFile } from '../agents/claude-login.js';
import { installRepair } from '../agents/repairs.js';
import { Refusal } from '../domain/refusal.js';
import { homeDir } from '../home/paths.js';

/** Keeps a long-lived Claude token for Claude's jobs: one made now, or one piped in. */
export async function login({ json }: { json?: boolean }): Promise<void> {
  const token = (process.stdin.isTTY ? await makeToken() : await text(process.stdin)).trim();
  if (!/^[\w.~+/=-]{1,4096}$/.test(token) || token.startsWith('sk-ant-api')) {
    throw new Refusal(
      'That is not a Claude subscription token, so nothing was saved.',
      'Run `nightshift login` in a terminal, or pipe in the token that `claude setup-token` prints.',
    );
  }
  const home = homeDir(process.env);
  const file = claudeTokenFile(home);
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFile(file, `${token}\n`, { mode: 0o600 });
  console.log(
    json ? JSON.stringify({ file }) : `Claude's jobs will use the token in ${file}. Delete that file to undo this.`,
  );
}

async function makeToken(): Promise<string> {
  const { failed, code } = await execa('claude', ['setup-token'], { stdio: ['inherit', 2, 'inherit'], reject: false });
  if (code === 'ENOENT') throw new Refusal('Claude Code is not installed.', installRepair({ kind: 'claude' }));
  if (failed) throw new Refusal('Claude Code made no token.', 'Run `claude setup-token` to see why.');
  process.stderr.write('Paste the token (it will not be shown): ');
  const muted = new Writable({ write: (_chunk, _encoding, done) => done() });
  const prompt = createInterface({ input: process.stdin, output: muted, terminal: true });
  for await (const line of prompt) {
    prompt.close();
    process.stderr.write('\n');
    return line;
  }
  return '';
}
