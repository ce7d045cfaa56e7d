import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';

type Row = Record<string, unknown>;

const rows = z.array(z.record(z.string(), z.unknown())).catch([]);
const matrixSchema = z.looseObject({ include: rows, exclude: rows });

/** As many as GitHub takes. */
const MAX_ROWS = 256;

/** The runs of a job's matrix. What the run itself computes stays an expression. */
export function rowsOf(matrix: unknown): (Row | undefined)[] {
  if (matrix === undefined) return [{}];
  const parsed = matrixSchema.safeParse(matrix).data;
  if (!parsed) return [undefined];
  const { include, exclude, ...axes } = parsed;
  let all: Row[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [name, values] of Object.entries(axes))
    all = all.flatMap((row) => [values].flat().map((value) => ({ ...row, [name]: value }))).slice(0, MAX_ROWS);
  const agrees = (row: Row, other: Row, names: string[]): boolean =>
    names.every((name) => isDeepStrictEqual(row[name], other[name]));
  all = all.filter((row) => !exclude.some((other) => agrees(row, other, Object.keys(other))));
  const added: Row[] = [];
  for (const extra of include) {
    const shared = Object.keys(extra).filter((name) => name in axes);
    const extended = all.filter((row) => agrees(row, extra, shared));
    for (const row of extended) Object.assign(row, extra);
    if (extended.length === 0) added.push(extra);
  }
  return [...all, ...added].slice(0, MAX_ROWS);
}
