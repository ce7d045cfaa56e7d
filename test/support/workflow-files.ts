const workflow = (on, condition = 'true') =>
  `on: ${on}\njobs:\n  test:\n    if: ${condition}\n    runs-on: ubuntu-latest\n    steps: [run: npm test]\n`;

const NOT_DRAFT = 'github.event.pull_request.draft == false';
const TYPES = ['opened', 'synchronize', 'ready_for_review'];
const unlessDraft = ({ draft }, result) => ({ test: draft ? 'skipped' : result });

/** Common kinds of CI: the file, and what GitHub makes of it. */
const KINDS = {
  plain: { text: workflow('pull_request') },
  'only into main': { text: workflow('{pull_request: {branches: [main]}}'), into: 'main' },
  'not on drafts': { text: workflow('pull_request', NOT_DRAFT), run: unlessDraft },
  'once ready': { text: workflow(`{pull_request: {types: [${TYPES}]}}`, NOT_DRAFT), types: TYPES, run: unlessDraft },
  'half on drafts': {
    text: workflow('pull_request', NOT_DRAFT),
    run: (event, result) => ({ lint: 'success', ...unlessDraft(event, result) }),
  },
  'half into main': {
    text: workflow('pull_request', "github.base_ref == 'main'"),
    run: ({ base }, result) => ({ lint: 'success', test: base === 'main' ? result : 'skipped' }),
  },
  'on a push of a': { text: workflow('{push: {paths: [a]}}'), types: [] },
  'never on a push': { text: workflow('{pull_request: {types: [ready_for_review]}}'), types: ['ready_for_review'] },
  'only for docs': { text: workflow('{pull_request: {paths: [docs/**]}}'), types: [] },
  'only for a bot': { text: workflow('pull_request', "github.actor == 'bot'"), run: () => ({ test: 'skipped' }) },
  disabled: { text: workflow('pull_request'), state: 'disabled_manually' },
};

/** The repository's `files` and the fake's `workflows`. `result` gives the tests' conclusion for an event. */
export function withCi(kind, result = (_event) => 'success') {
  const { text, run = (_, test) => ({ test }), ...meaning } = KINDS[kind];
  return {
    files: { '.github/workflows/ci.yml': text },
    workflows: [{ file: 'ci.yml', ...meaning, jobs: (event) => run(event, result(event)) }],
  };
}
