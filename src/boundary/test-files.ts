/** Whether a path is a test or something that only tests use, such as a fixture, a snapshot or a helper. */
export const isTestFile = (path: string): boolean =>
  [TEST_FOLDER, TEST_PROJECT, TEST_NAME, TEST_CLASS, TEST_HELPER].some((pattern) => pattern.test(path)) || isSpec(path);

const TEST_FOLDER =
  /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|test[-_](data|fixtures|suite)|e2e|cypress|(unit|integration|functional|acceptance)[-_]?tests?)\//i;

// Gradle's source sets, and the test projects of .NET and Xcode.
const TEST_PROJECT = /(^|\/)(src\/(\w+Test|testFixtures)|[\w.]+Tests|[\w.]+\.Test)\//;

const TEST_NAME =
  /([._](test|spec|unittest|cy|e2e-spec|test-d)|(^|\/)(tests?|conftest))\.([cm]?[jt]sx?|py|go|rs|rb|php|exs|erl|dart|lua|c|cc|cpp|cxx|cljs?|zig|vue)$|(^|\/)test_[^/]+\.(py|rb|c|cc|cpp|lua|r|sh)$|_tests\.(py|erl|rs)$|[._]test\.sh$|\.(snap|golden|bats|feature|tftest\.hcl|t\.sol)$|(^|\/)t\/.*\.t$/i;

const TEST_CLASS =
  /[a-z0-9](Tests?\.(java|kt|scala|groovy|cs|fs|vb|php|swift|m)|IT\.(java|kt)|Spec\.(scala|groovy|hs))$/;

const TEST_HELPER = /(^|\/)(setup[-_]?tests?|test[-_]?(setup|utils?|helpers?))(\.\w+$|\/)/i;

// A folder named spec holds documents and API descriptions as often as tests.
const isSpec = (path: string): boolean =>
  /(^|\/)specs?\//.test(path) &&
  /\.(rb|[cm]?[jt]sx?|lua|cr|coffee|php)$|\/(fixtures|snapshots|(vcr_)?cassettes)\//.test(path);
