import type { Spend } from '../domain/briefing.js';
import type { ClaudeLimit, ClaudeMessage, ClaudeResult, ClaudeUsage } from './claude-events.js';

/** Adds up one run of Claude Code. */
export class ClaudeSpend {
  /** The conversation's cost as the CLI counts it. */
  total: number;
  private cost = 0;
  private tokens = 0;
  private weeklyUsage: number | undefined;
  private overage: boolean | undefined;
  /** Messages that no result has priced yet. One message may come as several events. */
  private readonly unpriced = new Map<string | undefined, { model: string; usage: ClaudeUsage; length: number }>();

  constructor(costSoFar: number) {
    this.total = costSoFar;
  }

  message({ id, model = '', usage, content }: ClaudeMessage): void {
    const length = (this.unpriced.get(id)?.length ?? 0) + JSON.stringify(content).length;
    if (usage) this.unpriced.set(id, { model, usage, length });
  }

  result({ total_cost_usd: total, model_usage_since_last_result: own, usage }: ClaudeResult): void {
    const added = total >= this.total ? total - this.total : total;
    this.cost += own ? Object.values(own).reduce((sum, { costUSD }) => sum + costUSD, 0) : added;
    this.tokens += usage ? tokensOf(usage) : 0;
    this.total = total;
    this.unpriced.clear();
  }

  limit({ rateLimitType, utilization, unifiedWindows, isUsingOverage }: ClaudeLimit): void {
    const weekly = Object.entries({ [rateLimitType ?? '']: { utilization }, ...unifiedWindows }).flatMap(
      ([name, window]) => (name.startsWith('seven_day') && window.utilization != null ? [window.utilization] : []),
    );
    if (weekly.length > 0) this.weeklyUsage = Math.round(Math.max(...weekly) * 100);
    this.overage = isUsingOverage ?? undefined;
  }

  sum(): Omit<Spend, 'billed'> {
    let { cost, tokens } = this;
    for (const { model, usage, length } of this.unpriced.values()) {
      // An event carries the count from the message's start, before the output was written.
      const guessed = { ...usage, output_tokens: Math.max(usage.output_tokens, Math.ceil(length / 4)) };
      cost += estimate(model, guessed);
      tokens += tokensOf(guessed);
    }
    return { cost, tokens, weeklyUsage: this.weeklyUsage, overage: this.overage };
  }
}

const tokensOf = (usage: ClaudeUsage): number => Object.values(usage).reduce((sum, count) => sum + count, 0);

/** Only for a run that was cut off before its result. Rounded up from list prices, in dollars a million input tokens. */
function estimate(model: string, usage: ClaudeUsage): number {
  const price = model.includes('haiku') ? 1 : model.includes('sonnet') ? 3 : 5;
  const cached = usage.cache_read_input_tokens * 0.1 + usage.cache_creation_input_tokens * 1.25;
  return ((usage.input_tokens + cached + usage.output_tokens * 5) * price) / 1e6;
}
