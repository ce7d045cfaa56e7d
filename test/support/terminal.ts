import { execa } from 'execa';
import { shellWord } from '../../src/domain/shell-word.js';
import { packageFile } from '../../src/home/paths.js';
import { eventually } from './eventually.js';

/** Runs the built CLI on a pty, through util-linux's `script`. */
export function inTerminal({ env, repo }, ...args) {
  const command = [process.execPath, packageFile('dist', 'nightshift.js'), ...args].map(shellWord).join(' ');
  const options = { env, cwd: repo, extendEnv: false, reject: false };
  const child = execa('script', ['-qec', `exec ${command}`, '/dev/null'], options);
  let screen = '';
  child.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  return {
    ended: child,
    /** Types at the `nth` prompt, once that is there. */
    async type(nth, keys) {
      await eventually(() => screen.split('Your answer: ').length > nth, `prompt ${nth}`);
      child.stdin.write(keys);
    },
  };
}
