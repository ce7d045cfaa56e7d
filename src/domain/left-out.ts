/** Something in a worktree that is, or may be, part of the work, and that its snapshot does not hold. */
export interface LeftOut {
  path: string;
  /** Completes "PATH …". */
  why: string;
}

const MAX_NAMED = 10;

/** `a, b and 3 more`, as one line of harmless text. */
export function namePaths(paths: string[]): string {
  const named = paths.slice(0, MAX_NAMED).map(printable).join(', ');
  return paths.length > MAX_NAMED ? `${named} and ${paths.length - MAX_NAMED} more` : named;
}

export const explain = ({ path, why }: LeftOut): string => printable(`${path} ${why}`);

const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
