/** A text as one word of a shell command, quoted only if it needs to be. */
export const shellWord = (text: string): string =>
  /^[\w./=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
