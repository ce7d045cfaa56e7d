import { calcPrice, findProvider, type ModelPrice } from '@pydantic/genai-prices';

/** A run's tokens by how they are priced. No token is in two of them. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** Dollars a million tokens, for a model that the table knows nothing of: those of the makers' dearest flagships. */
const UNKNOWN = { input: 10, output: 50 };
const MAKERS = ['openai', 'anthropic'];

/** Dollars for a run whose CLI reported none, at the list price for an ordinary context. */
export function estimate(model: string, { input, cacheRead, cacheWrite, output }: Usage): number {
  const price = listPrice(model) ?? listPrice(newestOfFamily(model));
  const perInput = rate(price?.input_mtok) ?? UNKNOWN.input;
  const perOutput = rate(price?.output_mtok) ?? UNKNOWN.output;
  const perRead = price ? (rate(price.cache_read_mtok) ?? perInput) : perInput * 0.1;
  const perWrite = rate(price?.cache_write_mtok) ?? perInput * 1.25;
  return (input * perInput + cacheRead * perRead + cacheWrite * perWrite + output * perOutput) / 1e6;
}

function listPrice(model: string | undefined): ModelPrice | undefined {
  if (!model) return undefined;
  const providerId = model.includes('/') ? 'openrouter' : undefined;
  return calcPrice({}, model, { providerId })?.model_price;
}

const rate = (price: ModelPrice[string]): number | undefined => (typeof price === 'object' ? price.base : price);

/** A name without its versions or its cloud's prefix: `us.anthropic.claude-opus-5-6-v1:0` is `claude opus`. */
const familyOf = (model: string): string =>
  model
    .replace(/^.*(\/|anthropic\.|openai\.)/, '')
    .split(/[-.:@]/)
    .filter((word) => !/^v?\d+$/.test(word))
    .join(' ');

/** For a model that is newer than the table. */
function newestOfFamily(model: string): string | undefined {
  return MAKERS.flatMap((providerId) => findProvider({ providerId })?.models ?? [])
    .map(({ id }) => id)
    .filter((id) => familyOf(id) === familyOf(model))
    .sort((a, b) => versionOf(a).localeCompare(versionOf(b), 'en', { numeric: true }))
    .at(-1);
}

const versionOf = (model: string): string => model.match(/\d+/g)?.join('.') ?? '';
