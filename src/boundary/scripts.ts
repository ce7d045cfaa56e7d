import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Base } from './base.js';
import { type Use, usesOf } from './invocation.js';
import { resolveLinks } from './links.js';
import { recipesOf } from './make.js';
import { readManifest } from './manifests.js';
import { isFixture } from './places.js';
import { commandsOf, isShellScript, unwrap } from './shell.js';
import { importsOf, isChecker, isInToolingFolder, isTooling, spellingsOf } from './tooling.js';

export interface Reach {
  /** The scripts and configuration that the commands run, and the paths where a new file would run in their place. */
  paths: Set<string>;
  /** Every script that the commands run, the product's own too. */
  ran: Set<string>;
  /** The folders that the commands work in. */
  folders: Set<string>;
}

interface Place {
  cwd: string;
  /** The folder of the script being read. */
  home: string;
  /** In the done-check's own line, which may well run the very thing that the task is about. */
  doneCheck?: boolean;
}

/** Follows commands through package scripts, Makefiles and shell scripts, as the base has them. */
export async function reachOf(base: Base, commands: string[], doneCheck = ''): Promise<Reach> {
  const tracer = new Tracer(base);
  for (const command of commands) await tracer.shell(command, { cwd: '.', home: '.' });
  await tracer.shell(doneCheck, { cwd: '.', home: '.', doneCheck: true });
  return tracer;
}

class Tracer implements Reach {
  readonly paths = new Set<string>();
  readonly ran = new Set<string>();
  readonly folders = new Set<string>();
  private readonly seen = new Set<string>();

  constructor(private readonly base: Base) {}

  async shell(text: string, start: Place): Promise<void> {
    if (!this.isNew('shell', text, start)) return;
    const place = { ...start };
    const onPath = [...text.matchAll(/\bPATH=["']?([^\s:"']+):/g)].map(([, folder]) => folder);
    for (const words of commandsOf(text)) {
      for (const folder of onPath)
        for (const path of this.locate(`${folder}/${unwrap(words)[0]}`, place)) this.paths.add(path);
      for (const use of usesOf(words)) await this.follow(use, place);
    }
  }

  private async follow(use: Use, place: Place): Promise<void> {
    switch (use.kind) {
      case 'shell':
        return this.shell(use.text, place);
      case 'cd':
        place.cwd = this.locate(use.folder, place)[0] ?? place.cwd;
        this.folders.add(place.cwd);
        return;
      case 'option':
        for (const path of this.filesFor(use.path, place)) await this.script(path, place);
        return;
      case 'module':
        for (const path of this.filesFor(use.name.replaceAll('.', '/'), place))
          if (path.endsWith('.py') && (!place.doneCheck || this.judgesTask(path, false)))
            await this.script(path, place);
        return;
      case 'script':
        for (const path of this.filesFor(use.path, place))
          if (!place.doneCheck || this.judgesTask(path, use.bare)) await this.script(path, place, use);
        return;
      case 'package':
        return this.packageScripts(use, place);
      case 'make':
        return this.make(use, place);
    }
  }

  private judgesTask(path: string, bare: boolean): boolean {
    return this.base.files.has(path) && (isChecker(path) || (bare && isInToolingFolder(path)));
  }

  private async script(
    path: string,
    { cwd, doneCheck }: Place,
    { shell, bare } = { shell: false, bare: true },
  ): Promise<void> {
    this.ran.add(path);
    if (doneCheck && !this.base.files.has(path)) return;
    if (!this.isNew('script', path, cwd, bare) || !(await isTooling(this.base, path, bare))) return;
    const real = resolveLinks(this.base.links, path) ?? path;
    this.paths.add(path).add(real);
    const text = await this.base.text(path);
    const place = { cwd, home: posix.dirname(real) };
    if (shell || isShellScript(real, text)) return this.shell(text, place);
    for (const imported of importsOf(real, text))
      if (isInToolingFolder(imported) || isChecker(imported)) await this.script(imported, place);
  }

  private async packageScripts(use: Use & { kind: 'package' }, place: Place): Promise<void> {
    const own = this.locate(use.folder, place).map((folder) => posix.join(folder, use.manifest));
    const all = use.everywhere ? [...this.base.files.keys()].filter((path) => path.endsWith(use.manifest)) : [];
    const manifests = [...own, ...all.filter((path) => !isFixture(path) && !path.includes('node_modules/'))];
    const wanted = picomatch(use.names.flatMap((name) => [name, `pre${name}`, `post${name}`]).filter(Boolean));
    await this.base.load(manifests);
    for (const manifest of manifests) {
      const cwd = posix.dirname(manifest);
      this.folders.add(cwd);
      for (const [name, text] of Object.entries((await readManifest(this.base, manifest)).scripts))
        if (wanted(name)) await this.shell(text, { cwd, home: cwd });
    }
  }

  private async make({ files, folder, goals }: Use & { kind: 'make' }, place: Place): Promise<void> {
    for (const cwd of this.locate(folder, place)) {
      const inside = { cwd, home: cwd };
      const makefiles = new Set(files.flatMap((file) => this.locate(file, inside)));
      let whole = '';
      for (const path of makefiles) {
        const text = await this.base.text(path);
        whole += `${text}\n`;
        this.paths.add(path);
        for (const [, names = ''] of text.matchAll(/^(?:[-s]?include|import) (.*)/gm))
          for (const name of commandsOf(names).flat())
            for (const found of this.locate(name, inside)) makefiles.add(found);
      }
      this.folders.add(cwd);
      for (const line of recipesOf(whole, goals)) await this.shell(line, inside);
    }
  }

  private filesFor(word: string, place: Place): string[] {
    // A `cd` may have been undone since, so a file that is only found from the root counts too.
    const fromRoot = this.locate(word, { cwd: '.', home: '.' }).filter((path) => this.base.files.has(path));
    const found = this.locate(word, place).flatMap(spellingsOf);
    return found.some((path) => this.base.files.has(path)) ? found : [...found, ...fromRoot];
  }

  /** The paths in the repository that a word may mean. A leading variable may be the script's folder, or the root. */
  private locate(word: string, { cwd, home }: Place): string[] {
    const [, variable, rest = ''] = /^(\$\w+(?:\/|$))?(.*)$/s.exec(word) ?? [];
    const paths = (variable ? [home, cwd, '.'] : [cwd]).map((folder) => posix.join(folder, rest).replace(/\/$/, ''));
    const inside = [...new Set(paths)].filter((path) => !/^\.\.(\/|$)|\$/.test(path) && !/^[/~]/.test(rest));
    if (!rest.includes('*')) return inside;
    const matches = picomatch(inside);
    return [...this.base.files.keys()].filter((path) => matches(path));
  }

  // Scripts may call each other in circles, and each round may change folder.
  private isNew(...step: unknown[]): boolean {
    const key = JSON.stringify(step);
    return !this.seen.has(key) && this.seen.add(key).size < MOST_STEPS;
  }
}

const MOST_STEPS = 20_000;
