const ISSUE_URL = /https?:\/\/(?=[\w.:-]+\/[\w.-]+\/[\w.-]+\/(?:issues|pull)\/\d)/gi;
const REFERENCE = String.raw`(?:[\w.-]{1,100}/[\w.-]{1,100})?#\d|gh-\d|\S{1,300}?/(?:issues|pull)/\d`;
const CLOSING = new RegExp(
  String.raw`(?<![a-z])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[\s:#])( ?:)?(?=[\s:>\\*_\x60[(]{0,300}(?:${REFERENCE}))`,
  'gi',
);

/** GitHub closes an issue only when its keyword comes right before the reference, so a word goes in between. */
export const defuse = (text: string): string =>
  text
    .replace(
      CLOSING,
      (found, _word, _colon, at: number) => `${found} issue${/\s/.test(text[at + found.length] ?? '') ? '' : ' '}`,
    )
    .replaceAll('<!--', '<! --');

/** For a title or a commit message, where there is no inline code to hold a mention or a link still. */
export const defuseBare = (text: string): string =>
  defuse(
    text
      .replace(ISSUE_URL, '')
      .replace(/(?<![a-z\d])@(?=[a-z\d])/gi, '＠')
      .replace(/\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi, '($1)')
      .replace(/(nightshift)-(?=[\w-]{1,40} ?:)/gi, '$1 '),
  );
