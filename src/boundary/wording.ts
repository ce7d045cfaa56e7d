import type { Change } from '../git/diff.js';

/** A path as one line of harmless text, whatever signs it holds. */
export const show = (path: string): string =>
  path.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);

/** What happened to `path`, which is one of the change's two. */
export function happened({ status, before, after }: Change, path: string): string {
  if (status === 'renamed')
    return path === after?.path
      ? `was moved here from ${show(before?.path ?? '')}`
      : `was moved to ${show(after?.path ?? '')}`;
  if (status === 'modified') return before?.mode === after?.mode ? 'was edited' : 'had its mode or type changed';
  return `was ${status}`;
}
