import { parse, type Statement } from 'unbash';
import { unwrap } from './wrappers.js';

/** One of the commands that a script runs in turn. */
export interface Step {
  text: string;
  /** Its program and arguments, as they are written and without wrappers. Empty for a pipeline, a loop and the like. */
  words: string[];
  /** The variables that it is given, as they are written, and the rest of its text. */
  assignments: string;
  call: string;
  background: boolean;
  /** As `files=$(ls | sort)` does. */
  onlyAssigns: boolean;
}

/** A script's lines and the links of its `&&` chains. Undefined if it cannot be parsed. */
export function stepsIn(script: string): Step[] | undefined {
  const source = script.replaceAll('\r\n', '\n');
  const { commands, errors } = parse(source);
  return errors?.length ? undefined : commands.flatMap((statement) => stepsOf(source, statement));
}

function stepsOf(source: string, { command, background = false }: Statement): Step[] {
  const isChain = command.type === 'AndOr' && command.operators.every((operator) => operator === '&&');
  const slice = (from: number, to: number): string => source.slice(from, to).replace(/[ \t]*\\\n\s*/g, ' ');
  return (isChain ? command.commands : [command]).map((node) => {
    const text = slice(node.pos, node.end);
    const step = { text, background, onlyAssigns: node.type === 'Command' && !node.name };
    if (node.type !== 'Command' || !node.name) return { ...step, words: [], assignments: '', call: text };
    const words = [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text));
    const [assignments, call] = [slice(node.pos, node.name.pos), slice(node.name.pos, node.end)];
    return { ...step, words: unwrap(words).words, assignments, call };
  });
}
