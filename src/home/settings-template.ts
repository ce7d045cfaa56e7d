import { stringify } from 'yaml';
import type { Project } from '../domain/evidence.js';

/** A `nightshift.yaml` that sets the project's commands, and shows the commonest other keys as comments. */
export function settingsTemplate({ setup, prepare, format, checks }: Project): string {
  const brief = checks.map((check) => (Object.keys(check).length === 1 ? check.run : check));
  return `# yaml-language-server: $schema=.nightshift/schema.json
# Every key is optional, and flags override it. Nightshift's docs/settings.md lists them all.

# Installs the dependencies in each new worktree.
${listOr('setup', setup, 'npm ci')}

# Builds or generates what the checks need.
${listOr('prepare', prepare, 'npm run build')}

# Formats a task's changes before they are committed.
${listOr('format', format, 'npm run format')}

# A task is done only when these pass.
${listOr('checks', brief, 'npm test')}

# Ignored files that worktrees need, and more variables for agents and checks.
# copy: [.env.test]
# env: {TZ: UTC}

# Hosts and loopback ports that they may reach, besides the model and the package registries.
# sandbox:
#   network: [example.com]
#   ports: [5432]

# The rest are the defaults. An agent's kind is claude, codex, pi or command.
# agents:
#   implementer: {kind: claude, model: sonnet}
#   reviewer: {kind: codex}
# parallel: 4
# adversarial: once
# limits:
#   night: 8h
#   tasks: 20
#   agent: 90m
#   check: 15m
`;
}

const listOr = (key: string, found: unknown[], example: string): string =>
  found.length > 0 ? stringify({ [key]: found }, { lineWidth: 0 }).trimEnd() : `# ${key}: [${example}]`;
