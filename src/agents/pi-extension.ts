/**
 * The source of an extension that pi is started with. pi's file tools run in its own process, beside its keys. With
 * this they read through the keyless shell, and see what the model's commands see.
 */
export const piExtension = (shell: string): string => `import { execFile } from 'node:child_process';
import { access, writeFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { createEditToolDefinition, createReadToolDefinition } from '@mariozechner/pi-coding-agent';

const IMAGES = { '.png': 'image/png', '.jpg': 'image/jpeg', '.jpeg': 'image/jpeg', '.gif': 'image/gif', '.webp': 'image/webp' };
const options = { encoding: 'buffer', maxBuffer: 2 ** 30 };
const operations = {
  access,
  writeFile,
  readFile: async (path) => (await promisify(execFile)(${JSON.stringify(shell)}, ['-c', 'cat -- "$0"', path], options)).stdout,
  detectImageMimeType: async (path) => IMAGES[extname(path).toLowerCase()],
};

export default function (pi) {
  pi.registerTool(createReadToolDefinition(process.cwd(), { operations }));
  pi.registerTool(createEditToolDefinition(process.cwd(), { operations }));
}
`;
