import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { truthy } from '@actions/expressions/result';
import { attempt } from '../ecosystems/ecosystem.js';

/** What is known of a run before it starts. An expression that names anything else has no value here. */
export type Contexts = Record<string, unknown>;

const EXPRESSION = /\$\{\{((?:'[^']*'|[^'}]|\}(?!\}))*)\}\}/g;

const STATUS = Object.entries({ success: true, always: true, failure: false, cancelled: false }).map(
  ([name, value]) => ({ name, minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(value) }),
);

function evaluate(expression: string, contexts: Contexts): data.ExpressionData | undefined {
  return attempt(() => {
    const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), STATUS).parse();
    const values = JSON.parse(JSON.stringify(contexts), data.reviver);
    return new Evaluator(tree, values, new Map(STATUS.map((each) => [each.name, each]))).evaluate();
  });
}

/** A text with the values of its expressions. Those that have none stay as they are. */
export const fillIn = (text: string, contexts: Contexts): string =>
  text.replace(EXPRESSION, (whole, expression) => evaluate(expression, contexts)?.coerceString() ?? whole);

export const hasExpression = (text: string): boolean => text.includes('${{');

/** Whether a step or a job may run. A condition that depends on the run itself may well hold. */
export function mayRun(condition: unknown, contexts: Contexts): boolean {
  if (condition === undefined || condition === null) return true;
  const expression = String(condition).replace(EXPRESSION, '($1)');
  const holds = (github: object): boolean => {
    const value = evaluate(expression, { ...contexts, github });
    return value === undefined || truthy(value);
  };
  if (/\bgithub\.(?!event_name\b|ref\b|ref_type\b)/.test(expression)) return true;
  return ['pull_request', 'push'].some((event) =>
    holds({ event_name: event, ref: 'refs/heads/…', ref_type: 'branch' }),
  );
}
