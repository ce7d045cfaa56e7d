import { readFile } from 'node:fs/promises';
import { posix, relative } from 'node:path';
import { z } from 'zod';
import { ifPresent } from '../../home/files.js';
import { isTooLongToRead } from '../../project/output.js';
import { type JunitCase, readJunitFile } from './junit.js';
import { countTest, emptyTally, type Status, type Tally } from './report.js';

export type Format = 'jest' | 'vitest' | 'rspec' | 'pytest' | 'bun' | 'nextest' | 'surefire' | 'gradle';

/** A file that a runner's own reporter writes. `cwd` is the runner's folder in the repository. */
export interface ResultFile {
  format: Format;
  file: string;
  cwd: string;
}

/** Names tests as the runner's printed output does. Undefined if the runner wrote no such file, or not to its end. */
export async function readResultFile({ format, file, cwd }: ResultFile, root: string): Promise<Tally | undefined> {
  // The code under test could have left a link or a pipe here.
  if (!(await ifPresent(file))?.isFile()) return undefined;
  if (format === 'pytest') return readJunitFile(file, pytestName);
  if (format === 'bun') return readJunitFile(file, bunName);
  if (format !== 'jest' && format !== 'vitest' && format !== 'rspec') return readJunitFile(file);
  if (await isTooLongToRead(file)) return undefined;
  const json = parseJson(await readFile(file, 'utf8'));
  return format === 'rspec' ? readRspec(json) : readJest(json, format, posix.join(root, cwd));
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const statusOf = (word: string): Status => (word === 'passed' || word === 'failed' ? word : 'skipped');

const assertionSchema = z.object({ ancestorTitles: z.array(z.string()), title: z.string(), status: z.string() });
const jestSchema = z.object({
  testResults: z.array(z.object({ name: z.string(), status: z.string(), assertionResults: z.array(assertionSchema) })),
});

/** Vitest writes Jest's format. */
function readJest(json: unknown, format: 'jest' | 'vitest', folder: string): Tally | undefined {
  const { data } = jestSchema.safeParse(json);
  if (!data) return undefined;
  const tally = { ...emptyTally(), recognised: true };
  for (const { name, status, assertionResults } of data.testResults) {
    const file = relative(folder, name);
    for (const test of assertionResults) {
      const titles = [file, ...test.ancestorTitles.filter(Boolean), test.title];
      countTest(tally, statusOf(test.status), titles.join(format === 'jest' ? ' › ' : ' > '));
    }
    if (status === 'failed' && !assertionResults.some((test) => test.status === 'failed'))
      countTest(tally, 'failed', format === 'jest' ? `${file} › Test suite failed to run` : `${file} [ ${file} ]`);
  }
  return tally;
}

const rspecSchema = z.object({ examples: z.array(z.object({ full_description: z.string(), status: z.string() })) });

function readRspec(json: unknown): Tally | undefined {
  const { data } = rspecSchema.safeParse(json);
  if (!data) return undefined;
  const tally = { ...emptyTally(), recognised: true };
  for (const example of data.examples) countTest(tally, statusOf(example.status), example.full_description.trim());
  return tally;
}

/** `tests.test_a.TestMath` and `test_adds` are `tests/test_a.py::TestMath::test_adds`. A module that fails to load has only a name. */
function pytestName({ classname, name }: JunitCase): string {
  const parts = (classname || name).split('.');
  const classes = parts.findLastIndex((part) => !/^_*[A-Z]/.test(part)) + 1 || 1;
  return [`${parts.slice(0, classes).join('/')}.py`, ...parts.slice(classes), ...(classname ? [name] : [])].join('::');
}

const bunName = ({ suites: [file, ...suites], name }: JunitCase): string =>
  `${file} › ${[...suites, name].join(' > ')}`;
