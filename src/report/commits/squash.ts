import { readTrailers, trailers, withoutTrailers } from '../../domain/markers.js';
import { paragraphs } from '../markdown.js';
import { clip } from '../text.js';

/** The message is an argument, which has a limit. */
const MAX_BODY = 30_000;

/** Several commits' messages as one. It keeps each task's last trailers, by which later nights know that it has merged. */
export function squashMessage(subject: string, messages: string[], maxLine?: number): string {
  const markers = new Map(messages.flatMap(readTrailers).map((marker) => [marker.keys[0], marker]));
  const told = messages.map(withoutTrailers).map((message) => {
    const [first, ...rest] = message.split('\n');
    return paragraphs([first !== subject && `* ${first}`, rest.join('\n').trim()]);
  });
  return paragraphs([
    subject,
    clip(paragraphs(told), MAX_BODY),
    ...[...markers.values()].map((marker) => trailers(marker, maxLine)),
  ]);
}
