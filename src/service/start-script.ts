import { dirname, join, relative } from 'node:path';
import { writeFile } from 'atomically';
import { shellWord } from '../domain/shell-word.js';
import type { Env } from '../home/paths.js';
import { type Launch, serviceFile } from './files.js';

/** Starts the supervisor with whichever Node there is by then. With `--check` it only says whether it could. */
export const startScript = (env: Env): string => serviceFile(env, 'start.sh');

/** For a Node in a folder that is named after its version, which an upgrade removes: the path around that name. */
function aroundVersion(node: string): { before: string; version: string; after: string } | undefined {
  const [, before, version, after] = /^(.*\/)(v?\d+\.\d+[^/]*)(\/.*)$/.exec(node) ?? [];
  return before && version && after ? { before, version, after } : undefined;
}

/** Where the supervisor is below its Node's own folder, if it was installed there and so goes with it. */
export function placeInNode({ node, supervisor }: Launch): string | undefined {
  const path = relative(dirname(dirname(node)), supervisor);
  return aroundVersion(node) && path.startsWith('lib/node_modules/') ? path : undefined;
}

const IS_NEW_ENOUGH =
  'const [a, b] = process.versions.node.split("."); process.exit(a > 20 || (a == 20 && b >= 19) ? 0 : 1)';

/** `spare` is the supervisor of a copy of Nightshift. */
export async function saveStartScript(launch: Launch, spare?: string): Promise<void> {
  const { node, supervisor, env } = launch;
  const place = aroundVersion(node);
  const versions = place ? `${shellWord(place.before)}*${shellWord(place.after)}` : '';
  const onPath = (env.PATH ?? '').split(':').flatMap((folder) => (folder.startsWith('/') ? join(folder, 'node') : []));
  const inNode = placeInNode(launch);
  const attempts = [
    shellWord(supervisor),
    // While its Node is still there, Nightshift was uninstalled on purpose.
    spare && `"$([ -e ${shellWord(node)} ] || printf %s ${shellWord(spare)})"`,
    // Last, since this may be an older release.
    inNode && `"\${node%/bin/node}"/${shellWord(inNode)}`,
  ].filter(Boolean);
  const script = `# Written by Nightshift's supervisor.
mode=$1
start() {
  [ -f "$2" ] && [ -x "$1" ] && "$1" -e ${shellWord(IS_NEW_ENOUGH)} || return
  [ "$mode" = --check ] && exit
  exec "$1" "$2" $mode
}
# The same Node, else its other versions from the highest down, else one on the service's PATH.
set -- ${onPath.map(shellWord).join(' ')}
for node in ${versions}; do set -- "$node" "$@"; done
set -- ${shellWord(node)} "$@"
${attempts.map((program) => `for node; do start "$node" ${program}; done`).join('\n')}
echo 'Nightshift or its Node is gone. Install them, then run: nightshift service start' >&2
exit 1
`;
  await writeFile(startScript(env), script, { mode: 0o600, fsyncWait: false });
}
