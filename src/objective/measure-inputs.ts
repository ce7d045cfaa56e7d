import { posix } from 'node:path';
import type { Base } from '../boundary/base.js';
import { isBelow } from '../boundary/named.js';
import { foldersOf, isFixture, isInSource } from '../boundary/places.js';
import { isTestFile } from '../boundary/test-files.js';
import type { Sight } from './measure-sight.js';

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|s?css|less|html?|pyi?|pyx|rb|php|pl|lua|r|jl|go|rs|zig|c|h|cc|[ch]pp|cs|fs|java|kts?|scala|swift|m|dart|exs?|erl|hs|ml|clj[sc]?|(ba|z)?sh|awk)$/i;
const RECORDS = /\.(csv|tsv|jsonl|ndjson|parquet|arrow|avro|log|dat|sqlite3?|db|npy|npz|pcap|har|fast[aq])(\.\w+)?$/i;
const DATA =
  'data|datasets?|inputs?|samples?|fixtures?|corpus|corpora|cases|workloads?|payloads?|queries|expected|golden|gold|labels|answers|truth';
const DATA_FOLDER = new RegExp(`(^|/)([\\w-]+[_-])?(${DATA})/`, 'i');
const DATA_NAME = new RegExp(`(^|[._-])(${DATA}|bench\\w*)([._-]|\\d|$)`, 'i');
const DATA_MODULE = new RegExp(`^([\\w-]+[_-])?(${DATA})\\.\\w+$`, 'i');
const BENCH_FOLDER = /(^|\/)_*(bench(es|marks?)?|evals?|perf|measure(s|ments?)?)_*$/i;
const ASSET_FOLDER = /(^|\/)(assets|public|static|styles|locales|i18n|templates|fonts|config)\//i;
const PROJECT_FILE = /(^|\/)(package(-lock)?\.json|[jt]sconfig[^/]*|\.[^/]*|[^/]*\.(lock|toml))$/;
const RUNS_TESTS = /(^|[/-])(tests?|jest|vitest|mocha|ava|pytest|unittest|rspec|phpunit|nextest|bench\w*)($|[=:/])/;

/**
 * The data that a measure reads as its input. A file that it only weighs or counts is the product, so data is
 * input only if something else is left that can move the number.
 */
export async function inputsOf(
  base: Base,
  sight: Sight,
  own: Set<string>,
): Promise<{ inputs: string[]; fixtures: string[] }> {
  const all = [...base.files.keys()].filter((path) => !own.has(path));
  const inSource = (path: string): boolean => isInSource(base.files, path);
  const isNamed = (path: string): boolean => sight.files.has(path) || sight.imported.has(path);
  const isSeen = (path: string): boolean => isNamed(path) || isBelow(path, sight.folders);
  const looksLikeData = (path: string): boolean => {
    const name = posix.basename(path);
    if (isFixture(path)) return true;
    if (CODE.test(name))
      return !inSource(path) && (DATA_MODULE.test(name) || (DATA_FOLDER.test(path) && isNamed(path)));
    return RECORDS.test(name) || DATA_FOLDER.test(path) || DATA_NAME.test(name);
  };
  const says = (pattern: RegExp): boolean => [...sight.words].some((word) => pattern.test(word));

  const benches = new Set(all.flatMap(foldersOf).filter((folder) => BENCH_FOLDER.test(folder)));
  const ownFolders = new Set([...own].flatMap(foldersOf));
  const used = new Set(
    [...benches].filter(
      (folder) => ownFolders.has(folder) || sight.folders.has(folder) || (/bench/.test(folder) && says(/bench/)),
    ),
  );
  const isHarness = (path: string): boolean =>
    (isBelow(path, used) && (!CODE.test(path) || !inSource(path) || /bench/.test(path))) ||
    (says(/bench|perf/) && isNamed(path) && isTestFile(path));

  const others = all.filter(
    (path) => isSeen(path) && !looksLikeData(path) && !isHarness(path) && !PROJECT_FILE.test(path),
  );
  const runs = sight.starts || others.some((path) => sight.imported.has(path) && CODE.test(path));
  const seesSource = others.some((path) => inSource(path) || CODE.test(path));
  const hasOtherSubject = runs || others.some((path) => !path.endsWith('.md'));

  const isInput = (path: string): boolean => {
    if (isHarness(path)) return true;
    if (!hasOtherSubject || PROJECT_FILE.test(path)) return false;
    if (!inSource(path) && (sight.handed.has(path) || (isBelow(path, sight.handed) && !isTestFile(path)))) return true;
    if (CODE.test(path)) return isSeen(path) && looksLikeData(path);
    if (inSource(path) && !isFixture(path))
      return (
        runs &&
        (isNamed(path) || isBelow(path, benches) || (sight.folders.has(posix.dirname(path)) && DATA_FOLDER.test(path)))
      );
    if (looksLikeData(path) || isBelow(path, benches))
      return isSeen(path) || (runs && !isTestFile(path) && !isFixture(path));
    if (isNamed(path) && runs) return true;
    return isSeen(path) && (runs || seesSource) && !ASSET_FOLDER.test(path);
  };

  const runsTests = sight.starts && says(RUNS_TESTS);
  const isTestData = (path: string): boolean =>
    !/__snapshots__|\.snap$/.test(path) && (isFixture(path) || (isTestFile(path) && !CODE.test(path)));
  // Where the measure runs the tests, a lever may add one together with its data.
  const isOpen = (path: string): boolean => runsTests && !says(/bench|perf/) && (isTestFile(path) || isFixture(path));
  return {
    inputs: [
      ...all.filter((path) => isInput(path) && !isOpen(path)),
      ...(says(/^--?bench/) ? await goBenchmarks(base) : []),
    ],
    fixtures: runsTests ? all.filter(isTestData) : [],
  };
}

/** Go keeps its benchmarks among its tests. */
async function goBenchmarks(base: Base): Promise<string[]> {
  const tests = [...base.files.keys()].filter((path) => path.endsWith('_test.go'));
  await base.load(tests);
  const texts = await Promise.all(tests.map(base.text));
  return tests.filter((_, at) => /^func Benchmark/m.test(texts[at] ?? ''));
}
