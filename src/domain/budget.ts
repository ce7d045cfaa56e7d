import type { Spend } from './briefing.js';
import { DEFAULT_COST_LIMIT, type Settings } from './settings.js';
import type { Limit } from './task.js';

interface Totals {
  cost: number;
  billed: number;
}

const SMALLEST_SHARE = 0.5;

/** Dollars left. A subscription's API-equivalent cost counts only against a limit that the user set. */
function dollarsLeft({ limits }: Settings, totals: Totals): number {
  return limits.cost === undefined ? DEFAULT_COST_LIMIT - totals.billed : limits.cost - totals.cost;
}

/** The cap on one run: a share of what is neither spent nor promised to the runs in flight. */
export function shareOfBudget(settings: Settings, totals: Totals, promised: number): number {
  const left = dollarsLeft(settings, totals);
  const share = (left - promised) / Math.max(2, settings.parallel);
  return Math.ceil(Math.max(share, Math.min(SMALLEST_SHARE, left)) * 100) / 100;
}

/** The limit, if any, that the night's totals and an agent's last report have reached. */
export function limitReached(settings: Settings, totals: Totals, last?: Spend): Limit | undefined {
  const { limits } = settings;
  if (dollarsLeft(settings, totals) <= 0)
    return { text: `limits.cost: $${limits.cost ?? DEFAULT_COST_LIMIT} is spent`, hard: true };
  if (last?.overage && !limits.overage)
    return { text: 'limits.overage: the subscription has started to draw paid overage', hard: true };
  if (last?.weeklyUsage === undefined || last.weeklyUsage < limits.usage) return undefined;
  return { text: `limits.usage: ${Math.round(last.weeklyUsage)}% of the weekly allowance is used`, hard: false };
}
