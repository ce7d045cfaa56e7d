/** Where a package comes from. With none of these, it is from the registry that its package manager is set to. */
export interface Source {
  registry?: string;
  /** A repository or an archive. */
  url?: string;
  /** A file or folder on this machine, as the file spells it. */
  path?: string;
}

/** A package as one file names it. In a manifest, its version may be a range. */
export interface Package extends Source {
  name: string;
  version: string;
  /** Whether it runs code as it is installed, where the file tells. */
  scripts?: boolean;
  licence?: string;
  /** The name that it is installed under, which may be another package's. */
  alias?: string;
  /** The file that each of its commands runs, where a lockfile decides that. */
  commands?: Record<string, string>;
}

export interface Reading {
  packages: Package[];
  /** A manifest without its dependency sections. */
  rest?: unknown;
  /** The name of the package that a manifest describes. */
  name?: string;
}

/** It throws on text that it cannot read. */
export type Reader = (text: string) => Reading;

export const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.prototype.toString.call(value) === '[object Object]';

/**
 * Splits a document into the values at these dotted paths, where `*` is any key, and the rest. A table that this
 * leaves empty goes too, so that it is no change to add the first dependency.
 */
export function takeSections(document: unknown, paths: string[]): { sections: unknown[]; rest: unknown } {
  const sections: unknown[] = [];
  const without = (value: unknown, wanted: string[][]): unknown => {
    if (wanted.some((steps) => steps.length === 0)) return void sections.push(value);
    if (wanted.length === 0 || !isTable(value)) return value;
    const below = (key: string): string[][] =>
      wanted.filter(([step]) => step === key || step === '*').map((steps) => steps.slice(1));
    const kept = Object.entries(value)
      .map(([key, inner]) => [key, without(inner, below(key))])
      .filter(([, inner]) => inner !== undefined);
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  };
  const steps = paths.map((path) => path.split('.'));
  return { rest: without(document, steps), sections };
}

export const idOf = ({ name, version, registry, url, path }: Package): string =>
  JSON.stringify([name, version, registry, url, path]);

/** Those of `some` that `others` lacks. */
export function lacking(some: Package[], others: Package[]): Package[] {
  const ids = new Set(others.map(idOf));
  return some.filter((each) => !ids.has(idOf(each)));
}
