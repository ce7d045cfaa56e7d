import { DEPENDENCIES } from '../../domain/leave.js';

const MAX_ENTRIES = 50;

const SEPARATOR = /\s*[,;]\s*(?:and\s+)?|\s+and\s+/;
const ENTRY = /^(?:`([^`]{1,200})`|([^\s`<>()[\]:"']{1,200}))$/;

/** The entries of a `May change:`. Undefined unless all of it is a list of paths, since prose may well say "but not". */
export function readLeave(values: string[]): string[] | undefined {
  const entries = values.flatMap((value) => split(value.trim().replace(/(?<=[\w`/*])[.,;]$/, ''))).map(entryOf);
  const isList = entries.length > 0 && entries.length <= MAX_ENTRIES;
  return isList && entries.every((entry) => entry !== undefined) ? [...new Set(entries)] : undefined;
}

/** At the separators that are outside backticks and a glob's braces. */
function split(value: string): string[] {
  const masked = value.replace(/`[^`]*`|\{[^{}]*\}/g, (span) => '_'.repeat(span.length));
  const match = SEPARATOR.exec(masked);
  return match ? [value.slice(0, match.index), ...split(value.slice(match.index + match[0].length))] : [value];
}

function entryOf(written: string): string | undefined {
  const [, quoted, bare] = ENTRY.exec(written) ?? [];
  const entry = quoted ?? bare;
  if (!entry || entry.split('/').includes('..')) return undefined;
  return entry.toLowerCase() === DEPENDENCIES ? DEPENDENCIES : entry;
}
