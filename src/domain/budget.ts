import type { Spend } from './briefing.js';
import { DEFAULT_COST_LIMIT, type Settings } from './settings.js';
import type { Limit } from './task.js';

interface Totals {
  cost: number;
  billed: number;
  estimated?: number;
  /** What the record held when a follow-up reopened it, which has a budget of its own. */
  spentBefore?: { cost: number; billed: number };
}

const SMALLEST_SHARE = 0.5;

/** Dollars left. A subscription's API-equivalent cost counts only against a limit that the user set. */
function dollarsLeft({ limits }: Settings, totals: Totals): number {
  const counted = limits.cost === undefined ? 'billed' : 'cost';
  const spent = totals[counted] - (totals.spentBefore?.[counted] ?? 0);
  return Math.round(((limits.cost ?? DEFAULT_COST_LIMIT) - spent) * 1e6) / 1e6;
}

/** The cap on one run: a share of what is neither spent nor promised to the runs in flight. */
export function shareOfBudget(settings: Settings, totals: Totals, promised: number): number {
  const left = dollarsLeft(settings, totals);
  const runs = Math.max(2, settings.parallel);
  // A share too small for a few model calls only makes a run stop and start.
  const least = Math.max(0.01, Math.min(SMALLEST_SHARE, left / runs, left - promised));
  return Math.floor(Math.max((left - promised) / runs, least) * 100) / 100;
}

/** The limit, if any, that the night's totals and an agent's last report have reached. */
export function limitReached(settings: Settings, totals: Totals, last?: Spend): Limit | undefined {
  const { limits } = settings;
  const how = totals.estimated ? ', by an estimate from tokens' : '';
  if (dollarsLeft(settings, totals) <= 0)
    return { text: `limits.cost: $${limits.cost ?? DEFAULT_COST_LIMIT} is spent${how}`, hard: true };
  if (last?.overage && !limits.overage)
    return { text: 'limits.overage: the subscription has started to draw paid overage', hard: true };
  if (last?.weeklyUsage === undefined || last.weeklyUsage < limits.usage) return undefined;
  return { text: `limits.usage: ${Math.round(last.weeklyUsage)}% of the weekly allowance is used`, hard: false };
}
