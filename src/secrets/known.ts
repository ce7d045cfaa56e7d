import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import picomatch from 'picomatch';
import type { Profile } from '../home/profile.js';
import { URL_PASSWORD } from './find.js';
import { isOrdinary, looksGenerated } from './placeholders.js';

const MAX_FILES = 200;
const MAX_BYTES = 256 * 1024;
const MAX_CHARACTERS = 1000;

/** The user's own secrets, as they may be spelled, each with a name for people. */
export function knownSecrets({ env, settings, repo }: Pick<Profile, 'env' | 'settings' | 'repo'>): Map<string, string> {
  const known = new Map<string, string>();
  const add = (values: string[], name: string): void => {
    for (const form of formsOf(values, MAX_CHARACTERS)) known.set(form, name);
  };
  for (const [name, value] of [...Object.entries(env), ...Object.entries(settings.env)])
    add(secretsOf(name, value), `the value of ${name}`);
  for (const entry of settings.copy.filter((glob) => !glob.startsWith('!')))
    for (const text of readCopied(repo, entry)) add(secretsInFile(text), `a value from ${entry}`);
  // Whoever knows such an address can read the notifications, or send them.
  for (const url of [settings.notify.ntfy, settings.notify.webhook])
    if (url) add([url.replace(/^\w+:\/\//, '')], 'a notify address');
  return known;
}

/** Each line of some secrets that is worth looking for, in each of its spellings. */
export const formsOf = (values: string[], most?: number): string[] =>
  values
    .flatMap((value) => value.split(/[\r\n]+/))
    .map((line) => line.trim().slice(0, most))
    .filter((line) => !isOrdinary(line) && !line.startsWith('-----'))
    .flatMap(spellings);

/** The secrets among some variables or HTTP headers, by their names. */
export const secretsAmong = (entries: Record<string, string> = {}): string[] =>
  Object.entries(entries).flatMap(([name, value]) => secretsOf(name, value.replace(/^(Bearer|Basic) +/i, '')));

const SECRET_NAME =
  /(^|_)(\w*(secret|token|password|passwd|apikey)s?|passphrase|pass|\w+_pwd|pat|keys?|credentials?|auth|authorization|cookie|salt|webhook)(_|$)/;
const HARMLESS_NAME =
  /_(file|path|dir|sock|id|name|user|username|type|mode|method|provider|header|prefix|host|domain|issuer|audience|region|store|helper|command|cmd|ttl|expiry)$|(^|_)(public|publishable|cache|sort|primary|partition|project|config)_key/;

function secretsOf(variable: string, value: string): string[] {
  const name = variable.replace(/(?<=[a-z])(?=[A-Z])|\W/g, '_').toLowerCase();
  const passwords = [...value.matchAll(URL_PASSWORD)].map(([, password = '']) => password);
  if (!SECRET_NAME.test(name) || HARMLESS_NAME.test(name)) return passwords;
  // A webhook's address is itself the secret, though other addresses are ordinary.
  return [...passwords, /^https?:/.test(value) && looksGenerated(value) ? value.replace(/^\w+:\/\//, '') : value];
}

const ASSIGNMENT = /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[:=][ \t]*(?:"([^"\r\n]*)"|'([^'\r\n]*)'|([^\r\n{[]*))/g;

/** Reads dotenv, JSON, YAML, TOML and INI files alike, and a file that is one bare key. */
function secretsInFile(text: string): string[] {
  if (/^[^\s=:{]+=*$/.test(text.trim())) return [text];
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', double, single, bare = '']) => {
    const value = double ?? single ?? bare.replace(/\s#.*/, '');
    return /^[A-Z\d_]+$/.test(name) && looksGenerated(value)
      ? [value, ...secretsOf(name, value)]
      : secretsOf(name, value);
  });
}

function readCopied(repo: string, entry: string): string[] {
  const { base, glob } = picomatch.scan(entry);
  const root = resolve(repo, base);
  const isFolder = ifReadable(() => statSync(root))?.isDirectory();
  const wanted = picomatch(glob || '**', { dot: true });
  const depth = glob === '' || glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').length;
  const names = isFolder ? filesBelow(root, depth).filter((name) => wanted(name)) : [''];
  return names.slice(0, MAX_FILES).flatMap((name) => {
    const stats = ifReadable(() => statSync(join(root, name)));
    const bytes = stats?.isFile() && stats.size <= MAX_BYTES && ifReadable(() => readFileSync(join(root, name)));
    return bytes ? [legacyHookDecode(bytes)] : [];
  });
}

// These hold nothing of the user's own, and walking them would take seconds.
const SKIPPED = /^(\.git|\.nightshift|node_modules|\.?venv|target|__pycache__)$/;

function filesBelow(folder: string, depth: number): string[] {
  return (ifReadable(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    if (!entry.isDirectory()) return [entry.name];
    if (depth <= 1 || SKIPPED.test(entry.name)) return [];
    return filesBelow(join(folder, entry.name), depth - 1).map((name) => `${entry.name}/${name}`);
  });
}

/** What is missing or closed to the user, such as a database's volume, is never copied either. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|ELOOP|EACCES|EPERM)$/.test(String((error as NodeJS.ErrnoException).code))) return undefined;
    throw error;
  }
}

/** As written, in JSON, in a URL, and in base64 at each of its three alignments. */
function spellings(value: string): string[] {
  const bytes = Buffer.from(value);
  const base64 = [0, 1, 2].map((skip) => bytes.toString('base64', skip, bytes.length - ((bytes.length - skip) % 3)));
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(bytes.toString()),
    ...base64.filter((form) => form.length >= 12),
  ];
}
