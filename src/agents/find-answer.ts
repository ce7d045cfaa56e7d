import type { AgentStep } from '../domain/answers.js';
import type { RunEnd } from '../domain/briefing.js';
import { checkAnswer, modelSchema } from './answer.js';
import { parseObject } from './lines.js';

/** A stretch of a message that opens as a JSON object does. It may be broken. */
interface Span {
  start: number;
  end: number;
  /** Without the space between its tokens. */
  json: string;
  /** Its own keys, with their quotes. Those that have no value are left out. */
  keys: string[];
}

/**
 * The answer in a model's last message, whatever prose, fences and other JSON are around it. Of answers that differ,
 * the last counts only if it alone has its lines to itself, as after a sentence that quotes an example.
 */
export function findAnswer<S extends AgentStep>(step: S, message: string): RunEnd<S> {
  const { required = [], properties = {} } = modelSchema(step);
  const wanted = (required.length > 0 ? required : Object.keys(properties)).map((key) => JSON.stringify(key));
  const spans = [...spansIn(message)];
  const standsAlone = ({ start, end }: Span): boolean => atEdge(message, start - 1, -1) && atEdge(message, end, 1);
  const answers = spans.filter(({ keys }) => keys.some((key) => wanted.includes(key)));
  const last = answers.at(-1) ?? spans.findLast(standsAlone);
  const others = answers.filter(({ json }) => json !== last?.json);
  if (last && others.length > 0 && (!standsAlone(last) || others.some(standsAlone)))
    return { end: 'failed', cause: 'invalid', message: 'Its last message holds answers that differ.' };
  return checkAnswer(step, last && parseObject(message.slice(last.start, last.end)));
}

function atEdge(text: string, from: number, direction: 1 | -1): boolean {
  let at = from;
  while (/[ \t\r]/.test(text[at] ?? '')) at += direction;
  return (text[at] ?? '\n') === '\n';
}

/** JSON.parse cannot say where an object ends, and trying each pair of braces would take quadratic time. */
function* spansIn(text: string): Generator<Span> {
  const opening = /\{\s*["}]/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const span = spanFrom(text, found.index);
    opening.lastIndex = span.end;
    yield span;
  }
}

const TOKEN = /\s*("[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}[\]:,]|-?\d[\d.eE+-]*|true|false|null)/y;

/** Up to the closing brace, or to the first thing that is no JSON. */
function spanFrom(text: string, start: number): Span {
  const tokens: string[] = [];
  const keys: string[] = [];
  let [end, depth] = [start, 0];
  do {
    TOKEN.lastIndex = end;
    const token = TOKEN.exec(text)?.[1];
    if (!token) {
      // A stray quote in prose may have closed on the quote that follows the next object's brace.
      const last = tokens.at(-1) ?? '';
      if (last.startsWith('"')) end -= last.length - 1;
      break;
    }
    end = TOKEN.lastIndex;
    if (depth === 1 && tokens.at(-1) === ':') keys.push(tokens.at(-2) ?? '');
    if (token === '{') depth++;
    if (token === '}') depth--;
    tokens.push(token);
  } while (depth > 0);
  return { start, end, json: tokens.join(''), keys };
}
