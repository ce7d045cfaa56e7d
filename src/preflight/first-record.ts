import { basename } from 'node:path';
import prettyMs from 'pretty-ms';
import { stringify } from 'yaml';
import { agentName } from '../agents/name.js';
import type { Spend } from '../domain/briefing.js';
import { FORGE_KINDS, type ForgeKind } from '../domain/forges.js';
import type { NightRecord } from '../domain/record.js';
import { DEFAULT_COST_LIMIT } from '../domain/settings.js';
import { showSize } from '../domain/size.js';
import type { Profile } from '../home/profile.js';
import { applyBatch } from '../record/reducer.js';

type Setup = NightRecord['setup'];

/** A night's record as preflight leaves it. Its log and its place in Temporal are filled in as it starts. */
export function firstRecord(
  profile: Profile,
  setup: Omit<Setup, 'settings' | 'sandbox' | 'flags'>,
  pings: Spend[],
): NightRecord {
  const { implementer, reviewer, standIn } = profile.settings.agents;
  const at = new Date().toISOString();
  const record: NightRecord = {
    version: 1,
    id: profile.nightId,
    repository: basename(profile.repo),
    status: 'running',
    cost: 0,
    billed: 0,
    tokens: 0,
    log: '',
    temporal: { namespace: '', workflowId: '' },
    started: at,
    updated: at,
    agents: {
      implementer: agentName(implementer),
      reviewer: agentName(reviewer),
      standIn: standIn && agentName(standIn),
    },
    setup: {
      ...setup,
      settings: settingsInForce(profile, setup.forge),
      sandbox: profile.settings.sandbox !== false,
      flags: flagsGiven(profile, setup),
    },
    planned: false,
    tasks: [],
    left: [],
    needsYou: [],
    decisions: [],
    blockers: [],
    suggestions: [],
    mergeOrder: [],
    timeline: [{ at, text: 'Preflight passed' }],
    asleepMs: 0,
    lastId: { B: 0, D: 0, N: 0 },
    lastBatch: {},
  };
  applyBatch(record, { sender: 'preflight', batch: 1, events: pings.map((spend) => ({ type: 'spent', spend, at })) });
  return record;
}

function flagsGiven({ choices }: Profile, { base, looked }: Pick<Setup, 'base' | 'looked'>): Setup['flags'] {
  return {
    tasks: choices.tasks.length > 0 ? looked : undefined,
    base: choices.base === undefined ? undefined : base.branch,
    noPush: !choices.push || undefined,
    force: choices.force || undefined,
  };
}

const DURATIONS = new Set([
  'night',
  'agent',
  'check',
  'silence',
  'stall',
  'stress',
  'retry',
  'waiting',
  'stale',
  'absence',
  'poll',
]);
const SIZES = new Set(['memory', 'disk', 'output']);

function settingsInForce({ settings, choices }: Profile, forge: ForgeKind = 'github'): string {
  const { env, instructions, notify, limits, setup: _, prepare: _p, format: _f, checks: _c, ...rest } = settings;
  const shown = {
    ...rest,
    ...Object.fromEntries(FORGE_KINDS.filter((kind) => kind !== forge).map((kind) => [kind, undefined])),
    limits: { ...limits, cost: limits.cost ?? DEFAULT_COST_LIMIT, until: choices.until },
    env: Object.keys(env),
    instructions: Object.keys(instructions),
    notify: Object.keys(notify),
  };
  const brief = (key: string, value: unknown): unknown => {
    if (DURATIONS.has(key) && typeof value === 'number') return prettyMs(value);
    if (SIZES.has(key) && typeof value === 'number') return showSize(value);
    return Array.isArray(value) && value.length === 0 ? undefined : value;
  };
  const lines = Object.entries(JSON.parse(JSON.stringify(shown, brief)) as Record<string, unknown>)
    .map(([key, value]) => entry(key, value))
    .filter((line) => !line.endsWith(': {}'));
  return lines.join('\n');
}

function entry(key: string, value: unknown): string {
  const flow = (part: unknown): string => stringify(part, { collectionStyle: 'flow', lineWidth: 0 }).trim();
  if (flow(value).length <= 100 || typeof value !== 'object' || Array.isArray(value)) return `${key}: ${flow(value)}`;
  return [`${key}:`, ...Object.entries(value ?? {}).map(([name, part]) => `  ${name}: ${flow(part)}`)].join('\n');
}
