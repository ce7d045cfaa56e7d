import type { Define } from './define.js';

export function setupCommands(command: Define): void {
  command('demo', 'Run a real night on a sample repository, with scripted agents and at no cost', 'demo').action(
    async (options) => (await import('../demo.js')).demo(options),
  );
  command('init', 'Write a commented nightshift.yaml from what is found in the repository', 'init').action(
    async (options) => (await import('../init.js')).init(options),
  );
  command('doctor', 'Check that a night could run: preflight, setup and baseline', 'doctor --repo ~/code/app')
    .option('--base <branch>', 'check this branch in place of the default one')
    .action(async (options) => (await import('../doctor.js')).doctor(options));
  command('login', "Keep a long-lived Claude token for Claude's jobs", 'login').action(async (options) =>
    (await import('../login.js')).login(options),
  );
  command('skill', 'Add the /nightshift skill to Claude Code', 'skill')
    .option('--force', 'replace a copy that differs')
    .action(async (options) => (await import('../skill.js')).skill(options));
}
