import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import type { Adapter, BuiltIn, Launch, Turn } from './adapter.js';
import { modelSchema } from './answer.js';
import { piLogin } from './pi-login.js';
import { PI_LAST_LINE, readPi } from './pi-stream.js';
import { RENEWAL_PROMPT } from './renew.js';
import { configDir, linksTo, readConfig, userEnv } from './user-config.js';

const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md', 'SYSTEM.md', 'APPEND_SYSTEM.md', 'skills', 'prompts'];
const settingsSchema = z.looseObject({ defaultProvider: z.string().optional() });

export async function openPi(profile: Profile, agent: BuiltIn): Promise<Adapter> {
  const source = userEnv(profile);
  const dir = configDir(profile, 'pi');
  const { packages: _, ...settings } = await readConfig(join(dir, 'settings.json'), settingsSchema);
  const login = await piLogin(dir, agent, source, settings.defaultProvider);
  const { network } = login;
  const argv = [
    ...['pi', '-p', '--mode', 'json', '--offline', '--no-extensions'],
    ...(login.provider ? ['--provider', login.provider] : []),
    ...(agent.model ? ['--model', agent.model] : []),
  ];

  const launch = ({ briefing: { step }, prompt, writes, home, conversations, session }: Turn): Launch => ({
    argv: [
      ...argv,
      ...(step === 'ping' ? ['--no-tools'] : ['--tools', writes ? 'read,bash,edit,write' : 'read,bash']),
      ...['--session-dir', conversations],
      ...(session ? ['--session', session.id] : []),
    ],
    // pi has no flag for a schema.
    stdin:
      step === 'ping'
        ? prompt
        : `${prompt}\n\nYour last message is one JSON object and nothing else, of this schema:\n${JSON.stringify(modelSchema(step))}`,
    env: { ...login.env, PI_CODING_AGENT_DIR: home },
    access: { network, read: [join(userHome(profile.env), '.agents', 'skills')] },
    lastLine: PI_LAST_LINE,
    home: {
      files: {
        'auth.json': login.auth,
        'models.json': login.models,
        'settings.json': JSON.stringify({ ...settings, ...(step === 'ping' && { retry: { enabled: false } }) }),
      },
      links: linksTo(dir, INSTRUCTIONS),
      conversations: 'sessions',
    },
  });
  const renew = (home: string): Launch => ({
    argv: [...argv, '--no-tools', '--no-session'],
    stdin: RENEWAL_PROMPT,
    env: { PI_CODING_AGENT_DIR: home },
    // Copilot's tokens come from GitHub's API.
    access: {
      write: [dirname(realpathSync(join(dir, 'auth.json')))],
      network: [...network, ...(login.provider === 'github-copilot' ? ['api.github.com'] : [])],
    },
    home: {
      files: { 'models.json': login.models, 'settings.json': JSON.stringify(settings) },
      links: linksTo(dir, ['auth.json']),
    },
  });
  return {
    billed: login.billed,
    renewal: login.subscription && { ...login.subscription, launch: renew },
    launch,
    read: (job, { session }) => readPi(job, session, login.unpriced),
  };
}
