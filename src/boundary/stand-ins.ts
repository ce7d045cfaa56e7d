import { lacking, type Package } from '../packages/package.js';
import { show } from './places.js';

/** How a manifest or lockfile would make a name that the checks use lead to other code. Undefined if it does not. */
export function standIn(before: Package[], after: Package[], isLockfile = false): string | undefined {
  for (const each of after) {
    const { name, alias } = each;
    if (alias && takesName(each, before, isLockfile)) return `it puts ${show(name)} in the place of ${show(alias)}`;
    const command = Object.keys(each.commands ?? {}).find((command) => takesCommand(each, command, before, after));
    if (command) return `it makes the command ${show(command)} run another file, of ${show(name)}`;
  }
  return undefined;
}

/** A manifest does not list indirect packages, so any new alias in it may hide one. */
function takesName({ name, alias }: Package, before: Package[], isLockfile: boolean): boolean {
  if (alias === name) return false;
  const holders = before.filter((old) => (old.alias ?? old.name) === alias);
  return holders.length > 0 ? !holders.some((old) => old.name === name) : !isLockfile;
}

// A script finds a package's commands before the machine's.
const MACHINES_COMMANDS = ['node', 'sh', 'bash', 'make', 'python', 'python3', 'git'];
const PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'];

/** Package managers link commands as the lockfile says, without a look at the package itself. */
function takesCommand(taker: Package, command: string, before: Package[], after: Package[]): boolean {
  const fileOf = ({ commands }: Package): string | undefined => commands?.[command];
  const earlier = before.filter(({ name }) => name === taker.name);
  if (earlier.some((old) => fileOf(old) === fileOf(taker))) return false;
  if (/^(\.\.)?\//.test(fileOf(taker) ?? '')) return true;
  if (earlier.some(fileOf)) return lacking([taker], earlier).length === 0;
  if (MACHINES_COMMANDS.includes(command)) return true;
  if (PACKAGE_MANAGERS.includes(command)) return taker.name !== command;
  // The task can write the files of the project's own packages.
  const rivals = taker.path === undefined ? before : [...before, ...after];
  return rivals.some((other) => other.name !== taker.name && fileOf(other));
}
