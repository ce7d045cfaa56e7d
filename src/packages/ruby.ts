import type { Package, Reader, Source } from './package.js';

const STRING = String.raw`(?:'[\w ./<>=~!-]*'|"[\w ./<>=~!-]*")`;
const VALUE = String.raw`(?:${STRING}|:\w+|true|false|\[[\w :,]*\]|%i\[[\w ]*\])`;
const OPTION = `(?:require|groups?|platforms?): *${VALUE}`;
const PLAIN_GEM = new RegExp(`^gem +(${STRING})((?:, *${STRING})*)(?:, *${OPTION})* *(?:#[^{]*)?$`);

/** A Gemfile is a program, so only a `gem` line of plain literals is known to do nothing else. */
export const gemfile: Reader = (text) => {
  const lines = text.split('\n').map((line) => line.trim());
  const unquoted = (words = ''): string => words.replace(/^, *|['"]/g, '');
  return {
    packages: lines.flatMap((line) => {
      const [, name, versions] = PLAIN_GEM.exec(line) ?? [];
      return name ? { name: unquoted(name), version: unquoted(versions) } : [];
    }),
    rest: lines.filter((line) => line && !PLAIN_GEM.test(line) && !/^#[^{]*$/.test(line)),
  };
};

export const gemfileLock: Reader = (text) => {
  const packages: Package[] = [];
  let section = '';
  let source: Source = {};
  for (const line of text.split(/\r?\n/)) {
    if (/^\S/.test(line)) [section, source] = [line, {}];
    const [, remote] = /^ {2}remote: (.+)/.exec(line) ?? [];
    if (remote && !/^(https?|git|ssh):\/\/|^git@/.test(remote)) source = { path: remote };
    else if (remote) source = section === 'GEM' ? { registry: remote } : { url: remote };
    // What follows a dash is a platform.
    const [, name, version] = /^ {4}(\S+) \(([^-)]+)/.exec(line) ?? [];
    if (name && version) packages.push({ name, version, ...source });
  }
  return { packages };
};
