import { readFileSync, statSync } from 'node:fs';
import { entriesOf, inReach } from '../policy/resolve.js';

const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const PEM = /-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g;

/** The system's certificate authorities, and those in these files. */
export const withSystemRoots = (files: string[]): string[] => certificatesIn([...SYSTEM_BUNDLES, ...files]);

/** The files among these paths, and the files in those that are folders. */
export const withFoldersOpened = (paths: string[]): string[] => paths.flatMap((path) => [path, ...entriesOf(path)]);

/** Nothing but certificates is taken from a file, which may hold a key too. */
export const certificatesIn = (files: string[]): string[] => [
  ...new Set([...new Set(files)].flatMap((file) => readIfFile(file).match(PEM) ?? [])),
];

const readIfFile = (path: string): string =>
  inReach(() => (statSync(path).isFile() ? readFileSync(path, 'latin1') : '')) ?? '';
