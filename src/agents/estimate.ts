/** A run's tokens by how they are priced. No token is in two of them. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** List prices in dollars a million tokens, each that of its family's dearest model. */
const PRICES: [model: RegExp, price: readonly [input: number, output: number]][] = [
  [/^(gpt|o\d).*-pro\b/, [30, 180]],
  [/haiku|-(mini|nano)\b/, [1, 5]],
  [/sonnet/, [3, 15]],
  [/opus/, [5, 25]],
  [/^gpt-5(\.[1-4])?(-|$)/, [2.5, 15]],
];
const ANY_OTHER = [5, 30] as const;

/** Dollars for a run whose CLI reported none. It errs on the high side, so that a limit holds. */
export function estimate(model: string, { input, cacheRead, cacheWrite, output }: Usage): number {
  const [perInput, perOutput] = PRICES.find(([name]) => name.test(model))?.[1] ?? ANY_OTHER;
  return ((input + cacheRead * 0.1 + cacheWrite * 1.25) * perInput + output * perOutput) / 1e6;
}
