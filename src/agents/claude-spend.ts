import type { Spend } from '../domain/briefing.js';
import type { ClaudeLimit, ClaudeMessage, ClaudeResult, ClaudeUsage } from './claude-events.js';
import { estimate } from './estimate.js';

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
    let { tokens } = this;
    let estimated = 0;
    for (const { model, usage, length } of this.unpriced.values()) {
      // An event carries the count from the message's start, before the output was written.
      const guessed = { ...usage, output_tokens: Math.max(usage.output_tokens, Math.ceil(length / 4)) };
      estimated += estimate(model, {
        input: guessed.input_tokens,
        cacheRead: guessed.cache_read_input_tokens,
        cacheWrite: guessed.cache_creation_input_tokens,
        output: guessed.output_tokens,
      });
      tokens += tokensOf(guessed);
    }
    const { cost, weeklyUsage, overage } = this;
    return { cost: cost + estimated, estimated: estimated || undefined, tokens, weeklyUsage, overage };
  }
}

const tokensOf = (usage: ClaudeUsage): number => Object.values(usage).reduce((sum, count) => sum + count, 0);
