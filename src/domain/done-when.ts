const SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/g;
const MAX_LENGTH = 5000;

// The forms are matched on a text in which each code span is replaced by its number: `0`, `1`.
const CODE = '`(\\d+)`';
const RUN = '(?:(?:running|run|the command) )?';
const PASSES =
  '(?:(?:still|now|both|all|must|should) )?(?:pass(?:es)?|succeeds?|(?:(?:is|are|be|stays?|runs?) )?(?:green|clean(?:ly)?|passing)|(?:exits? (?:with )?(?:(?:exit )?code |status )?|returns? (?:with )?exit (?:code|status) )(?:0|zero)|(?:runs?|exits?|completes?) (?:successfully|without errors?))';
const MANNER = '(?: (?:again|locally|cleanly|in CI|(?:with no|without) (?:errors|warnings|failures)))*';
const CHECKS =
  '(?!no |none |not |few |some |only )(?:[\\w-]+ ){0,4}(?:tests?|specs?|checks?|suite|build|lint(?:er|ing)?|type-?check|everything|it)';
const BY = '(?: (?:with|via|using|under|(?:by|when) running|when (?:you run|run with)) |: | \\()';

const ALONE = new RegExp(`^${RUN}${CODE}$`, 'i');
const CODE_PASSES = new RegExp(`^${RUN}${CODE} ${PASSES}${MANNER}$`, 'i');
const PASSES_BY_CODE = new RegExp(`^${CHECKS} ${PASSES}${MANNER}${BY}${CODE}\\)?$`, 'i');

// After one of these words, "`x` passes" may be a condition, an alternative or a quotation.
const HEDGE = /\b(?:or|nor|either|neither|if|unless|except|until|whether|that|says?|claims?|false)\b|\?/i;

// A sentence that starts so tells what the spans before it were named for.
const REFERS_BACK = /^ ?(?:it|they|both|th(?:is|at|ese|ose)|which|neither|is|are)\b(?! (?:all )?pass)/i;

const WITH_ARGUMENTS = /^(?:\w+=\S* +)*(?:\(?[a-z./][\w./+-]*|[![]|\[\[) +[^=\s]/;
const PROGRAM = /^(?:\w+=\S* +)*(?:[a-z][a-z\d-]*|\.\/\S+|(?:\.?bin|scripts?)\/[\w./-]+|[\w./-]+\/[\w.-]+\.sh)$/;
const VERSIONED = /^\S+ v?\d[\d.x]*$/;
const PLACEHOLDER = / <[\w-]+>(?: |$)| …/;
const RUNNER =
  /\/|^(?:make|just|pytest|tox|nox|jest|vitest|mocha|ava|rspec|rake|phpunit|ctest|bats|tsc|mypy|pyright|ruff|flake8|eslint|rubocop|true|false)$/;

/** The command that a `Done when:` states in a plain form. A command that prose only mentions is never one. */
export function commandIn(doneWhen: string): string | undefined {
  if (doneWhen.length > MAX_LENGTH) return undefined;
  const spans: string[] = [];
  const text = doneWhen.replace(
    SPAN,
    (_span, _ticks, code: string) => `\`${spans.push(code.trim().replace(/^\$ /, '')) - 1}\``,
  );
  const sentences = text
    .replace(/\*+|[✅✔✓]\ufe0f?/gu, '')
    .replace(/\s+/g, ' ')
    .split(/[.;!](?: |$)/)
    .filter((sentence) => sentence.trim());

  const commands = new Set<string>();
  let afterProse = false;
  for (const [at, sentence] of sentences.entries()) {
    // A comma ends a clause only beside a span: in "on staging, `x` passes" it does not.
    const clauses = sentence.trim().split(/,? and |(?<=`|` \w{1,10}|` is \w{1,10}), /i);
    const read = readSentence(clauses, spans, afterProse || REFERS_BACK.test(sentences[at + 1] ?? ''));
    if (!HEDGE.test(sentence)) for (const command of read.commands) commands.add(command);
    afterProse ||= read.hasProse;
  }
  return commands.size > 1 ? [...commands].map((command) => `(${command})`).join(' && ') : [...commands][0];
}

/** A span that stands alone counts only where it cannot be part of the prose around it. */
function readSentence(clauses: string[], spans: string[], inProse: boolean): { commands: string[]; hasProse: boolean } {
  const spanOf = (form: RegExp, clause: string): string => spans[Number(form.exec(clause)?.[1])] ?? '';
  const commands: string[] = [];
  let alone: string[] = [];
  let hasProse = false;
  for (const clause of clauses) {
    const [bare, subject, means] = [spanOf(ALONE, clause), spanOf(CODE_PASSES, clause), spanOf(PASSES_BY_CODE, clause)];
    if (isCommand(bare) && !inProse && !hasProse) {
      alone.push(bare);
      continue;
    }
    if (isCommand(subject) && isRunnable(subject)) commands.push(...alone, subject);
    else if (isCommand(means) && isRunnable(means)) commands.push(means);
    else hasProse = true;
    alone = [];
  }
  return { commands: [...commands, ...alone], hasProse };
}

const isCommand = (code: string): boolean =>
  (WITH_ARGUMENTS.test(code) || PROGRAM.test(code)) && !PLACEHOLDER.test(code);

/** A function also "succeeds", and tests also pass "with" a database or a version. */
const isRunnable = (code: string): boolean => (code.includes(' ') ? !VERSIONED.test(code) : RUNNER.test(code));
