const INSTALLS =
  /\b(npm (install|i|add)|(pnpm|yarn|bun|uv|poetry|cargo|bundle) add|pip3? install|go get|composer require)( +-\S+)* +[\w@'"]/;
const CHANGES = /\b(add|edit|change|set|update|upgrade|bump|enable|disable|remove|apply|patch|put|diff)\b/i;
const GUARDED =
  /\b(package\.json|pyproject\.toml|requirements\S*\.txt|cargo\.toml|go\.mod|gemfile|pom\.xml|build\.gradle|composer\.json|tsconfig\S*\.json|makefile|dockerfile|claude\.md|agents\.md)\b|\.(github\/workflows|gitlab-ci|husky|eslintrc)\b|\b(jest|vitest|vite|eslint|webpack|babel)\.config\./i;

/** Whether a blocker plainly asks for a change that the boundary covers, although its agent did not mark it so. */
export const asksForBoundaryChange = (needs: string): boolean =>
  INSTALLS.test(needs) || (CHANGES.test(needs) && GUARDED.test(needs));

const MOST_LINES = 6;
const LONGEST_LINE = 160;

/** A sentence for each file of a patch whose change is short enough to be read in a line. */
export function gistOf(patch = ''): string[] {
  const files = patch.split(/^diff --git a\/.* b\//m).slice(1);
  const gists = files.flatMap((file) => {
    const [path, ...rest] = file.split(/\r?\n/);
    const hunks = rest.slice(rest.findIndex((line) => line.startsWith('@@')));
    const lines = hunks.filter((line) => /^[+-]\s*\S/.test(line));
    if (
      lines.length === 0 ||
      lines.length > MOST_LINES ||
      lines.some((line) => line.length > LONGEST_LINE || line.includes('`'))
    )
      return [];
    return `In ${path}: ${lines.map((line) => `\`${line[0]} ${line.slice(1).trim()}\``).join(', ')}.`;
  });
  return gists.slice(0, 3);
}
