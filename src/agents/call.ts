import { z } from 'zod';

const SUBJECTS = ['command', 'pattern', 'file_path', 'notebook_path', 'path', 'skill', 'description'];

/** A tool call in brief, such as `Bash: npm test`. */
export function describeCall(tool: string, input: unknown): string {
  const fields = z.record(z.string(), z.unknown()).safeParse(input).data ?? {};
  const subject = SUBJECTS.map((key) => fields[key]).find((value) => typeof value === 'string');
  return `${tool}: ${subject ?? JSON.stringify(fields)}`.slice(0, 2000);
}
