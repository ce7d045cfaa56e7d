import { countTest, type Reader, type Status } from './report.js';

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const LONGEST_TAG = 20_000;

/** JUnit XML. It is fed pieces that each start at a `<`, since a whole report may be one line. */
export const junit: Reader = (tally) => {
  let test: { name: string; status: Status } | undefined;
  let tag = '';
  let quoting = false;
  return (piece) => {
    if (piece.startsWith('<![CDATA[') || quoting) {
      quoting = !piece.includes(']]>');
      return;
    }
    if (/^<testsuites?[\s>/]/.test(piece)) tally.recognised = true;
    if (/^<testcase(\s|$)/.test(piece)) tag = piece;
    else if (tag) tag = tag.length < LONGEST_TAG ? `${tag} ${piece}` : '';
    const end = /^<testcase(?:"[^"]*"|'[^']*'|[^"'>/])*(\/?)>/.exec(tag);
    if (end) {
      const name = [attribute(tag, 'classname'), attribute(tag, 'name')].filter(Boolean).join(' › ');
      test = { name, status: 'passed' };
      tag = '';
    }
    if (!test) return;
    if (/^<(failure|error)\b/.test(piece)) test.status = 'failed';
    if (/^<skipped\b/.test(piece)) test.status = 'skipped';
    if (end?.[1] || piece.startsWith('</testcase')) {
      countTest(tally, test.status, test.name);
      test = undefined;
    }
  };
};

const attribute = (tag: string, name: string): string | undefined =>
  new RegExp(`\\s${name}=(["'])(.*?)\\1`).exec(tag)?.[2]?.replace(/&(\w+);/g, (all, word) => ENTITIES[word] ?? all);
