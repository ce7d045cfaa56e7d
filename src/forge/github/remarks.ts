import { z } from 'zod';
import { fitBody } from './fit.js';
import { pageOf } from './requests.js';
import type { CanWrite } from './trust.js';

/** A comment or a review, from the fields in `REMARK`. */
const remarkSchema = z.object({
  id: z.string(),
  body: z.string(),
  state: z.string().optional(),
  viewerDidAuthor: z.boolean(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
});
export type Remark = z.infer<typeof remarkSchema>;
export const remarksSchema = pageOf(remarkSchema);

export const REMARK = 'id body viewerDidAuthor author { __typename login }';

// The token is often the user's own, so only the marker tells our replies from their comments.
const MARKER = /^<!-- nightshift:reply (\S+) -->\s*/;

/** The reply names the remark that it answers, so one written meanwhile still awaits its own. */
export const replyBody = (last: string, text: string): string =>
  fitBody(`<!-- nightshift:reply ${last} -->\n\n${text}`);

export const haveReplied = (remarks: Remark[], last: string): boolean =>
  remarks.some(({ viewerDidAuthor, body }) => viewerDidAuthor && MARKER.exec(body)?.[1] === last);

/** What writers have submitted. `answers` is set on our replies, which count even in an unsubmitted review. */
export async function byWriters(remarks: Remark[], canWrite: CanWrite) {
  const kept = [];
  for (const { id, body, state, author, viewerDidAuthor } of remarks) {
    const answers = MARKER.exec(body)?.[1];
    // Here a bot's login has no [bot], and may be a person's too.
    const mayWrite = viewerDidAuthor || (author?.__typename === 'User' && (await canWrite(author.login)));
    if (mayWrite && (answers || state !== 'PENDING'))
      kept.push({ id, state, by: author?.login ?? '', body: body.replace(MARKER, ''), answers });
  }
  return kept;
}
