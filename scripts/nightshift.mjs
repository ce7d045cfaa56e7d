// Runs the CLI from a clone as if it had been typed in the user's own shell.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { leaveNpm, root } from './project.mjs';
import { setUp } from './set-up.mjs';

const typedIn = leaveNpm();
await setUp();
process.chdir(typedIn);
process.env.PWD = typedIn;
process.argv[1] = join(root, 'dist', 'nightshift.js');
await import(pathToFileURL(process.argv[1]));
