// Runs the CLI from a clone as if it had been typed in the user's own shell.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { fail, leaveNpm, root } from './project.mjs';
import { setUp } from './set-up.mjs';

// npm keeps the flags before `--` for itself, and a night without its --no-push or --repo is another night.
const OURS =
  /^npm_config_(repo|tasks|only|base|push|until|parallel|adversarial|max_cost|max_tasks|objective|wait|now)$/;
if (Object.keys(process.env).some((name) => OURS.test(name)))
  fail('npm took a flag that was meant for Nightshift.', 'Put -- before the flags: npm run start-night -- --repo PATH');

const typedIn = leaveNpm();
await setUp();
process.chdir(typedIn);
process.env.PWD = typedIn;
process.argv[1] = join(root, 'dist', 'nightshift.js');
await import(pathToFileURL(process.argv[1]));
