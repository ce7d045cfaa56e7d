import type { Card } from '../domain/board.js';

const MOST_ROWS = 100;

/** The Web UI's timeline shows a label as it is, and its other pages as Markdown, where it must make no link or image. */
export const labelOf = ({ number, title }: Card): string => `${number} ${title.replace(/[\\[<]/g, '\\$&')}`;

/** The night's details in the Web UI. */
export function livePlan(cards: Card[]): string {
  const rows = cards.slice(0, MOST_ROWS).map((card) => {
    const after = card.dependsOn.length > 0 ? `, after ${card.dependsOn.join(' and ')}` : '';
    return `- Task ${labelOf(card).replace(/[`*_~&]/g, '\\$&')}: **${card.status}**${after}${card.progress?.pending ? ', reviews pending' : ''}`;
  });
  return [...rows, ...(cards.length > MOST_ROWS ? [`- and ${cards.length - MOST_ROWS} more`] : [])].join('\n');
}
