import { relative, resolve } from 'node:path';
import type { Answer } from '../domain/answers.js';
import type { Denial } from '../domain/briefing.js';
import { editedSince } from '../git/edits.js';
import type { Repo } from '../git/run.js';

const EDIT = /^(?:Edit|Write|NotebookEdit): (.+)/s;

/** An agent that was denied an edit and changed the file by other means is blocked, whatever it answered. */
export async function blockWorkaround(
  repo: Repo,
  { cwd, base }: { cwd: string; base: string },
  denials: Denial[],
  answer: Answer<'implement'>,
): Promise<Answer<'implement'>> {
  const denied = denials.flatMap(({ call }) => EDIT.exec(call)?.[1] ?? []);
  if (denied.length === 0) return answer;
  const edited = new Set(await editedSince(repo, cwd, base, []));
  const paths = denied.map((path) => relative(cwd, resolve(cwd, path))).filter((path) => edited.has(path));
  if (paths.length === 0) return answer;
  const names = [...new Set(paths)].slice(0, 5).join(', ');
  const blocker = {
    symptom: `The agent was denied an edit of ${names}, and made the change in another way.`,
    needs: `Make that change yourself, or allow it under \`permissions\` in Claude's settings.json.`,
    boundary: true,
  };
  return { ...answer, outcome: 'blocked', blocker };
}
