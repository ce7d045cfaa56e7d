import picomatch from 'picomatch';

export interface Places {
  /** What `/path` is relative to in the file that holds the rule. */
  anchor: string;
  home: string;
  repo: string;
  worktree: string;
}

const RULE = /^(\w+)\((.*)\)$/s;

/** A permission rule, and what it takes to mean in a worktree all that it means in the user's checkout. */
export function rulesInWorktree(rule: string, { anchor, home, repo, worktree }: Places): string[] {
  const [, tool, pattern = ''] = RULE.exec(rule) ?? [];
  if (tool !== 'Read' && tool !== 'Edit') return [...new Set([rule, rule.split(repo).join(worktree)])];
  const absolute = absolutePattern(pattern, anchor, home);
  if (!absolute) return [rule];
  const inside = patternsBelow(segmentsOf(absolute), segmentsOf(repo));
  const twins = inside.map((rest) => `${escapeGlob(worktree)}/${rest.join('/')}`);
  return [...new Set([absolute, ...twins])].map((path) => `${tool}(/${path})`);
}

/** Nothing for a pattern that is relative to the working folder. */
function absolutePattern(pattern: string, anchor: string, home: string): string | undefined {
  if (pattern.startsWith('//')) return pattern.slice(1);
  if (pattern.startsWith('~/')) return escapeGlob(home) + pattern.slice(1);
  return pattern.startsWith('/') ? escapeGlob(anchor) + pattern : undefined;
}

const segmentsOf = (path: string): string[] => path.split('/').filter(Boolean);

/** What is left of a pattern once it has matched a folder, in each way that it can. */
function patternsBelow(pattern: string[], folder: string[]): string[][] {
  const [first, ...rest] = pattern;
  const [name, ...deeper] = folder;
  // As in .gitignore, a pattern that matches a folder covers all that is in it.
  if (first === undefined) return [['**']];
  if (name === undefined) return [pattern];
  if (first === '**') return [...patternsBelow(pattern, deeper), ...patternsBelow(rest, folder)];
  const matches = first === escapeGlob(name) || picomatch.isMatch(name, first, { dot: true, nobrace: true });
  return matches ? patternsBelow(rest, deeper) : [];
}

export const escapeGlob = (path: string): string => path.replace(/[[\]*?\\]/g, '\\$&');

/** Whether a rule covers every use of a tool that no work can do without. */
export const coversWholeTool = (rule: string): boolean =>
  /^(\*|(Bash|Read|Edit|Write)(\((:?\*|(\.?\/|\/\/)?\*\*(\/\*)?)?\))?)$/.test(rule);
