import { type Verdict, warn } from '../domain/verdict.js';
import type { Profile } from '../home/profile.js';
import type { Memory } from './claude-memory.js';
import { coversWholeTool } from './claude-permissions.js';
import { type ClaudeSettings, isReadInWorktree, type Layer } from './claude-settings.js';
import { leftOut } from './user-config.js';

/** What Claude does by hand and not at night. */
export function claudeWarnings(
  profile: Profile,
  settings: ClaudeSettings,
  { unapproved, unreadable }: Memory,
  isPassed: (variable: string) => boolean,
): Verdict[] {
  const { layers, checkout, hasMcpServers } = settings;
  const lostVariables = ({ path, values }: Layer): Verdict[] => {
    const names = Object.keys(values.env ?? {}).filter((name) => !isPassed(name) && !(name in profile.settings.env));
    if (names.length === 0 || isReadInWorktree(path, checkout)) return [];
    const text = `Claude does not get ${names.join(', ')} from ${path} at night.`;
    return [warn(text, 'Put those that the work needs under `env` in nightshift.yaml.')];
  };
  const imports = `Claude will not load ${unapproved.join(', ')}: imports from outside this project are not approved.`;
  return [
    ...layers.flatMap((layer) => [...askRules(layer), ...lostCommands(layer), ...lostVariables(layer)]),
    ...unreadable.map((path) => warn(`Claude will not load ${path}, which cannot be read.`)),
    ...leftOut('Claude', hasMcpServers ? ['the MCP servers'] : [], 'your .claude.json'),
    ...(unapproved.length > 0 ? [warn(imports, `Run claude in ${profile.repo}, and allow the external imports.`)] : []),
  ];
}

function askRules({ path, values }: Layer): Verdict[] {
  const rules = values.permissions?.ask ?? [];
  const whole = rules.filter(coversWholeTool);
  if (whole.length > 0) {
    const text = `Nobody answers at night, so the ask rule ${whole.join(', ')} in ${path} denies Claude every such call.`;
    return [warn(text, `Narrow or remove that rule in ${path}.`)];
  }
  return rules.length > 0 ? [warn(`At night the ask rules in ${path} deny: ${rules.join(', ')}.`)] : [];
}

function lostCommands({ path, values, trusted }: Layer): Verdict[] {
  const isSet = (name: string): boolean => Object.keys(values[name] ?? {}).length > 0;
  const never = leftOut('Claude', ['hooks', 'awsAuthRefresh', 'gcpAuthRefresh'].filter(isSet), path);
  const helpers = trusted ? [] : ['apiKeyHelper', 'awsCredentialExport'].filter(isSet);
  const repair = 'Run claude in the repository, and trust the folder.';
  return [
    ...never,
    ...helpers.map((name) => warn(`${name} in ${path} is not run, as the folder is not trusted.`, repair)),
  ];
}
