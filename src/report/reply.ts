import { paragraphs, quotation } from './markdown.js';

/** Our answer in a review thread. `commit` is set when the comment led to a change. */
export const renderReply = ({ commit, how }: { commit?: string; how?: string }): string =>
  paragraphs([
    commit ? `Changed in ${commit}, which passed the gate.` : 'Nothing was changed for this.',
    how && "In the implementer's words:",
    how && quotation(how),
  ]);
