const FILLER =
  /x{3,}|0{4,}|example|sample|dummy|fake|mock|test(?:ing)?|your|here|goes|token|key|secret|pass(?:word|wd)?|placeholder|redacted|change(?:me|it)?|replace(?:me)?|insert|api|local|dev(?:elopment)?/gi;
const WORD = /^(?=.{0,14}$)(?:[A-Z]?[a-z]{0,14}|[A-Z]{1,14})\d{0,3}$/;

// The start of a value tells what it is, however long it runs.
const SAMPLE = 2000;

/** Whether at least `least` signs are left once words and filler such as `xxxx` are taken out. */
export function looksRandom(value: string, least = 8): boolean {
  // AWS ends the keys in its manuals this way.
  if (value.length <= 40 && /EXAMPLE(KEY)?$/.test(value)) return false;
  const parts = value.slice(0, SAMPLE).split(/[^A-Za-z0-9]+/);
  const left = parts.filter((part) => !WORD.test(part)).map((part) => part.replace(FILLER, ''));
  return left.join('').length >= least;
}

/** Whether a value could be a generated secret when nothing but its place says so. Names in camel case are not. */
export function looksGenerated(value: string): boolean {
  const sample = value.slice(0, SAMPLE);
  if (!/\d[a-z]|[A-Z]{2}|[^A-Za-z0-9]/.test(sample)) return false;
  const switches = sample.match(/\d[A-Za-z]|[A-Za-z]\d/g)?.length ?? 0;
  const shortRuns = sample.match(/[A-Z][a-z]?(?=[A-Z])/g)?.length ?? 0;
  return new Set(sample).size >= 10 && (switches >= 5 || shortRuns >= 8) && looksRandom(sample, 16);
}

/** Whether a value is too short or too common to hunt for: a word, a small number, a path, a reference or filler. */
export const isOrdinary = (value: string): boolean =>
  value.length < 8 ||
  /^(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14}|[\d.:]{1,11}|\$[A-Z_]+|\$[a-z_]+|%\w+%|%\(\w+\)s|<.*>|\[.*\])$/.test(value) ||
  /^[$#]?\{.*\}$|^\$\(.*\)$|^(?:~|\.{1,2})\/|^\w+:\/\/[^@?]*$/.test(value) ||
  (/^\/[\w.@ /-]+$/.test(value) && (value.includes('.') || !looksGenerated(value.split('/')[1] ?? ''))) ||
  /^(?:[\W_]|my|me|the|not|an?|for)*$/i.test(value.slice(0, SAMPLE).replace(FILLER, ''));
