import type { Package, Reader } from './package.js';

/** `go get` raises `go` and `toolchain` where a module needs it. A toolchain with a suffix is any program on PATH. */
const isAboutDependencies = ([verb = '', value = '']: string[]): boolean =>
  verb === 'toolchain' ? /^go[\d.]+(rc\d+)?$/.test(value) : ['require', 'replace', 'exclude', 'go'].includes(verb);

export const goMod: Reader = (text) => {
  const directives = directivesIn(text);
  return {
    packages: directives.flatMap(packageOf),
    rest: directives.filter((directive) => !isAboutDependencies(directive)),
    name: directives.find(([verb]) => verb === 'module')?.[1],
  };
};

function packageOf([verb, ...words]: string[]): Package[] {
  const [name = '', version = ''] = words;
  if (verb === 'require') return [{ name, version }];
  if (verb !== 'replace') return [];
  const [target = '', targetVersion] = words.slice(words.indexOf('=>') + 1);
  return [targetVersion ? { name: target, version: targetVersion, alias: name } : { name, version: '', path: target }];
}

const TOKEN = /\/\/.*|"(?:[^"\\]|\\.)*"|`[^`]*`|[()]|(?:(?!\/\/)[^\s()])+/g;

/** Each directive as its words, with those of a block spelt out. */
function directivesIn(text: string): string[][] {
  const directives: string[][] = [];
  let block: string[] | undefined;
  for (const line of text.split('\n')) {
    const tokens = (line.match(TOKEN) ?? []).filter((token) => !token.startsWith('//'));
    const words = tokens.map((token) => token.replace(/^["`](.*)["`]$/, '$1'));
    if (block && tokens[0] === ')') block = undefined;
    else if (!block && tokens.at(-1) === '(') block = words.slice(0, -1);
    else if (words.length > 0 && tokens[1] !== '(') directives.push([...(block ?? []), ...words]);
  }
  if (block) throw new Error(`its ${block[0]} block is not closed`);
  return directives;
}

/** It holds only checksums: go.mod says what is built. */
export const goSum: Reader = () => ({ packages: [] });
