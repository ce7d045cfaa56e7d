import type { Env } from '../../home/paths.js';

/** One version of a language on this machine. */
export interface Install {
  /** Three numbers. */
  version: string;
  /** The path of its main program. */
  program: string;
}

/** What one file of the repository asks for. It is only ever compared with what is installed. */
export interface Pin {
  file: string;
  /** For people to read. */
  wanted: string;
  /** What a version manager would be told to install. */
  name: string;
  /** A limit such as `>=20`, not a choice such as `20.18.1`. */
  isRange: boolean;
  /** The oldest version that fits. */
  oldest?: string;
  fits(install: Install): boolean;
  /** Whether it is of the same line, and so will do as well. */
  isNear(install: Install): boolean;
}

/** A project's folder in the base commit. `text` is empty for a file that is absent. */
export interface Folder {
  path(name: string): string;
  has(name: string): boolean;
  text(name: string): string;
}

export interface Choice {
  chosen: Install;
  /** The one that the shell has outside the repository. */
  own?: Install;
  pins: Pin[];
}

export interface Language {
  name: string;
  program: string;
  /** How many numbers name a line of releases: one for Node 22, two for Python 3.12. */
  lineDigits: 1 | 2;
  /** The files that mark a project in it, and those that `pins` reads. */
  manifests: string[];
  pinFiles: string[];
  pins(folder: Folder): Pin[];
  /** Asks the program on the shell's PATH what it is. */
  identify(program: string, env: Env): Promise<Install | undefined>;
  installed(env: Env): Promise<Install[]>;
  /** What makes jobs use the choice, beside its folder on PATH. */
  variables?(choice: Choice, env: Env): Record<string, string>;
  /** Its version manager goes by `variables` alone. */
  keepsPath?: boolean;
  /** The command that installs a version, by the version manager that it needs. The last is for those who have none. */
  installers(name: string): Record<string, string>;
}
