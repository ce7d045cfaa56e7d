// How long a backlog takes to read, by shape and size.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readBacklog } from '../src/backlog/read.js';
import { makeProfile } from '../src/home/profile.js';

const repeat = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

const shapes: Record<string, (count: number) => string> = {
  checkboxes: (count) => repeat(count, (n) => `- [ ] Fix **part** ${n} of the \`parser\``),
  'chain of After:': (count) =>
    repeat(count, (n) => `- [ ] Part ${n + 1}\n  Done when: \`npm test\`\n  After: Part ${n}`),
  'one title': (count) => repeat(count, () => '- [ ] Add tests'),
  headings: (count) => repeat(count, (n) => `## Task ${n}: Fix part ${n}\n\n- [ ] Test it\n`),
  table: (count) => `| Task | Status |\n|-|-|\n${repeat(count, (n) => `| Part ${n} | todo |`)}`,
  'bare lines': (count) => repeat(count, (n) => `Fix part ${n}`),
  'hostile nesting': (count) => repeat(count, () => `${'- > '.repeat(20)}[[[*a`),
  'one long line': (count) => `- [ ] ${'[*a_ `'.repeat(count * 10)}`,
};

const repo = await mkdtemp(join(tmpdir(), 'backlog-'));
const profile = makeProfile({ home: '', repoId: '', nightId: '', repo, gitDir: '', env: {}, written: {}, choices: {} });
for (const [shape, write] of Object.entries(shapes)) {
  for (const count of [10_000, 40_000]) {
    await writeFile(join(repo, 'TODO.md'), write(count));
    const start = performance.now();
    const { items } = await readBacklog(profile);
    console.log(
      `backlog, ${shape}, size ${count}: ${items.length} items in ${Math.round(performance.now() - start)} ms`,
    );
  }
}
await rm(repo, { recursive: true });
