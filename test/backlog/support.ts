import { readBacklog } from '../../src/backlog/read.js';
import { makeProfile } from '../../src/home/profile.js';
import { tempDir, writeFiles } from '../support/repo.js';

/** Reads files in a folder that is no repository. */
export function read(files, { tasks = [], sources = undefined, repo = tempDir() } = {}) {
  writeFiles(repo, files);
  const nowhere = { home: '', repoId: '', nightId: '', gitDir: '', env: { PATH: process.env.PATH } };
  return readBacklog(makeProfile({ ...nowhere, repo, written: { sources }, choices: { tasks } }));
}

export const itemsIn = async (text, name = 'TODO.md') => (await read({ [name]: text }, { tasks: [name] })).items;
export const titlesOf = ({ items }) => items.map(({ title }) => title);

export const encodings = {
  'UTF-8': (text) => Buffer.from(text),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  CR: (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'a BOM': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};
