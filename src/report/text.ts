// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what is being removed
const SEQUENCES =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: end
const CONTROLS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Cs}]/gu;

/** Most text is one line of this, and needs no work. */
export const isAscii = (text: string): boolean => !/[^ -~]/.test(text);

/** Text that can only print: no escape sequences, and no control or bidi characters but newline and tab. */
export const plain = (text: string): string =>
  isAscii(text)
    ? text
    : text
        .replace(SEQUENCES, '')
        .replace(/\r\n?|[\u2028\u2029]/g, '\n')
        .replace(CONTROLS, '');

/** `plain`, on one line. Runs of spaces stay, since a quoted command may need them. */
export const oneLine = (text: string): string =>
  isAscii(text)
    ? text.trim()
    : plain(text)
        .split('\n')
        .map((line) => line.replaceAll('\t', ' ').trim())
        .filter(Boolean)
        .join(' ');

/** At most `most` UTF-16 units, never ending in half a character. */
export const clip = (text: string, most: number): string =>
  text.length <= most ? text : `${text.slice(0, most - 1).replace(/\p{Cs}$/u, '')}…`;
