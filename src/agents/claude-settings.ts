import { join } from 'node:path';
import { z } from 'zod';
import { mainCheckoutOf } from '../home/checkouts.js';
import { type Env, userHome } from '../home/paths.js';
import type { Profile } from '../home/profile.js';
import { type Checkout, readCheckout } from './checkout.js';
import { rulesInWorktree } from './claude-permissions.js';
import { configDir, readConfig, userEnv } from './user-config.js';

const rules = z.array(z.string()).optional();
const settingsSchema = z.looseObject({
  env: z.record(z.string(), z.coerce.string()).optional(),
  permissions: z.looseObject({ deny: rules, ask: rules }).optional(),
  claudeMdExcludes: rules,
  apiKeyHelper: z.string().optional(),
  awsCredentialExport: z.string().optional(),
});
type Values = z.infer<typeof settingsSchema>;

const projectSchema = z.object({
  hasTrustDialogAccepted: z.boolean().optional(),
  hasClaudeMdExternalIncludesApproved: z.boolean().optional(),
});
const stateSchema = z.object({
  primaryApiKey: z.string().nullish(),
  projects: z.record(z.string(), projectSchema).default({}),
  mcpServers: z.record(z.string(), z.unknown()).default({}),
});

export interface Layer {
  path: string;
  values: Values;
  /** What `/path` is relative to in its rules. */
  anchor: string;
  /** False for a file that came with a repository that the user has not told Claude to trust. */
  trusted: boolean;
}

/** Claude's settings as it reads them by hand, in the user's checkout. */
export interface ClaudeSettings {
  dir: string;
  checkout: Checkout;
  /** The weakest first. */
  layers: [user: Layer, ...projects: Layer[]];
  env: Env;
  /** The key that a Console login made. */
  consoleKey?: string;
  externalApproved: boolean;
  hasMcpServers: boolean;
}

export async function readClaudeSettings(profile: Profile): Promise<ClaudeSettings> {
  const { repo } = profile;
  const dir = configDir(profile, 'claude');
  const shell = userEnv(profile);
  const [checkout, state] = await Promise.all([
    readCheckout(profile),
    readConfig(join(shell.CLAUDE_CONFIG_DIR || userHome(profile.env), '.claude.json'), stateSchema),
  ]);
  // From a linked worktree, Claude also goes by the main checkout's local settings and approvals.
  const checkouts = [...new Set([repo, mainCheckoutOf(profile) ?? repo])];
  // Trust in a folder does not reach a repository that was cloned into it.
  const isTrusted = checkouts.some((folder) => state.projects[folder]?.hasTrustDialogAccepted);
  async function read(folder: string, name: string): Promise<Layer> {
    const path = join(folder, name);
    const values = await readConfig(path, settingsSchema);
    const { isTracked } = folder === repo ? checkout : await readCheckout({ ...profile, repo: folder });
    return { path, anchor: repo, values, trusted: isTrusted || !isTracked(path) };
  }
  const user = join(dir, 'settings.json');
  const layers: ClaudeSettings['layers'] = [
    { path: user, anchor: dir, values: await readConfig(user, settingsSchema), trusted: true },
    await read(repo, '.claude/settings.json'),
    ...(await Promise.all(checkouts.map((folder) => read(folder, '.claude/settings.local.json')))),
  ];
  return {
    dir,
    checkout,
    layers,
    env: Object.assign(shell, ...layers.filter(({ trusted }) => trusted).map(({ values }) => values.env)),
    consoleKey: state.primaryApiKey ?? undefined,
    externalApproved: checkouts.some((folder) => state.projects[folder]?.hasClaudeMdExternalIncludesApproved),
    hasMcpServers: Object.keys(state.mcpServers).length > 0,
  };
}

/** A command that prints a key, from the strongest file that may name one. */
export const helperOf = (
  { layers }: ClaudeSettings,
  name: 'apiKeyHelper' | 'awsCredentialExport',
): string | undefined => layers.findLast(({ trusted, values }) => trusted && values[name] !== undefined)?.values[name];

/** Commands that Claude would run beside its keys. Those that a night needs have been run before the job starts. */
const COMMANDS = ['apiKeyHelper', 'awsCredentialExport', 'awsAuthRefresh', 'gcpAuthRefresh', 'otelHeadersHelper'];

/** Claude's own file tools run beside its keys. */
const PROCESSES = 'Read(//proc/**)';

/**
 * The job's two settings files. `user` stands in for the user's own. `night` outranks the worktree's, so it holds what
 * only the checkout has, and every deny rule: an agent cannot lift one by editing a file.
 */
export function jobSettings(
  profile: Profile,
  { layers, checkout }: ClaudeSettings,
  worktree: string,
): Record<'user' | 'night', Values> {
  const [user, ...projects] = layers;
  const places = { home: userHome(profile.env), repo: profile.repo, worktree };
  const moved = (kind: 'deny' | 'ask'): string[] =>
    layers.flatMap(({ values, anchor }) =>
      (values.permissions?.[kind] ?? []).flatMap((rule) => rulesInWorktree(rule, { ...places, anchor })),
    );
  const untracked = projects.filter(({ path }) => !isReadInWorktree(path, checkout));
  const excludes = layers.flatMap(({ values }) => values.claudeMdExcludes ?? []);
  return {
    user: plain(user),
    night: {
      ...Object.assign({}, ...untracked.map(plain)),
      ...Object.fromEntries(COMMANDS.map((name) => [name, ''])),
      permissions: { deny: [...moved('deny'), PROCESSES], ask: moved('ask') },
      claudeMdExcludes: excludes.map((glob) => glob.split(profile.repo).join(worktree)),
    },
  };
}

/** A job loads the project's shared settings from its worktree, and never the local ones. */
export const isReadInWorktree = (path: string, checkout: Checkout): boolean =>
  checkout.isTracked(path) && !path.endsWith('.local.json');

/** What needs no change to hold in a job. */
function plain({ values: { env: _, hooks: __, permissions, ...values } }: Layer): Values {
  const kept = Object.entries(values).filter(([name]) => !COMMANDS.includes(name));
  return { ...Object.fromEntries(kept), permissions: { ...permissions, deny: undefined, ask: undefined } };
}
