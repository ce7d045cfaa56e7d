const SPAN = /(`+)([^`]+)\1/g;
const RUNS = /^(?:\w+=\S* )*(?:\.\/\S+|(?:[a-z][\w./+-]*|[![]) +[^=\s].*)$/;
const SUCCEEDS =
  /^\s*(?:still |now )?(?:pass|succeed|is (?:green|clean)|exits? (?:with )?(?:code |status )?(?:0|zero))/i;
const IS_NO_TEST =
  /^\s*(?:fails|errors|throws|refuses|rejects|is (?!green|clean)|are |no longer|appears|exits? (?:with )?(?:code |status )?(?:[1-9]|non))/i;
const IS_OUTPUT = /\b(?:prints?|says?|shows?|outputs?|returns?|contains?|reads?|mentions?|documents?|with|no)\s*$/i;

/** The command in a `Done when:` line: its backticked spans, apart from names, outputs and what is meant to fail. */
export function commandIn(doneWhen: string): string | undefined {
  const commands = [...doneWhen.matchAll(SPAN)].flatMap(({ 0: span, 2: code = '', index }) => {
    const [before, after] = [doneWhen.slice(0, index), doneWhen.slice(index + span.length)];
    if (IS_OUTPUT.test(before) || IS_NO_TEST.test(after)) return [];
    const isProgram = /^[a-z][\w-]*$/.test(code) && (SUCCEEDS.test(after) || /^\W*$/.test(before + after));
    return isProgram || RUNS.test(code.trim()) ? code.trim() : [];
  });
  return commands.length > 1 ? commands.map((command) => `(${command})`).join(' && ') : commands[0];
}
