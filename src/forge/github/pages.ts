import { z } from 'zod';

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

export const pageOf = <T extends z.ZodType>(node: T) =>
  z.object({
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    nodes: z.array(node),
  });

interface Page<T> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: T[];
}

/** Every node of a GraphQL connection. `first` is its first page, where that came with another answer. */
export async function allPages<T>(read: (after: string | null) => Promise<Page<T>>, first?: Page<T>): Promise<T[]> {
  let page = first ?? (await read(null));
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) {
    page = await read(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}
