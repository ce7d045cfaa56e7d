import JSON5 from 'json5';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import type { Base } from '../../boundary/base.js';

/** What a commitlint configuration demands of a message. */
export interface LintRules {
  conventional: boolean;
  types?: string[];
  scopes?: string[];
  scope?: 'always' | 'never';
  capital?: boolean;
  maxSubject?: number;
  maxLine?: number;
}

const FILE = /^(\.config\/commitlintrc|\.commitlintrc|commitlint\.config)(\.(json|ya?ml|[cm]?[jt]s))?$/;
const SCRIPT = /\.[cm]?[jt]s$/;

const ruleSchema = z.tuple([z.number(), z.string().optional(), z.unknown().optional()]);
type Rule = z.infer<typeof ruleSchema>;

const configSchema = z.object({ extends: z.unknown().optional(), rules: z.record(z.string(), z.unknown()).optional() });

interface Config {
  /** The text in which the names of its presets are found. */
  presets: string;
  rule(name: string): unknown;
}

const ANGULAR_TYPES = ['build', 'ci', 'docs', 'feat', 'fix', 'perf', 'refactor', 'revert', 'style', 'test'];
const COMMON: Record<string, Rule> = {
  'subject-case': [2, 'never', ['sentence-case']],
  'body-max-line-length': [2, 'always', 100],
  'footer-max-line-length': [2, 'always', 100],
};
const PRESETS: [RegExp, Record<string, Rule>][] = [
  [/config-conventional/, { ...COMMON, 'type-enum': [2, 'always', [...ANGULAR_TYPES, 'chore']] }],
  [/config-angular/, { ...COMMON, 'type-enum': [2, 'always', ANGULAR_TYPES] }],
];

/** Nothing where the repository does not use commitlint. */
export async function readLintRules(base: Base): Promise<LintRules | undefined> {
  const config = await findConfig(base);
  if (!config) return undefined;
  const preset = PRESETS.find(([name]) => name.test(config.presets))?.[1] ?? {};
  const rule = (name: string): { always: boolean; value: unknown } | undefined => {
    const [level, when, value] = ruleSchema.safeParse(config.rule(name)).data ?? preset[name] ?? [0];
    return level > 0 ? { always: when !== 'never', value } : undefined;
  };
  const demanded = <T>(name: string, schema: z.ZodType<T>): T | undefined =>
    rule(name)?.always ? schema.safeParse(rule(name)?.value).data : undefined;
  const [names, length] = [z.array(z.string()).min(1), z.number().min(40)];
  const [noScope, cases] = [rule('scope-empty'), rule('subject-case')];
  const lineLimits = ['body', 'footer'].flatMap((part) => demanded(`${part}-max-line-length`, length) ?? []);
  const types = demanded('type-enum', names);
  return {
    conventional: 'type-enum' in preset || types?.includes('fix') === true,
    types,
    scopes: demanded('scope-enum', names),
    scope: noScope && (noScope.always ? 'never' : 'always'),
    capital: cases && capitalOf([cases.value].flat(), cases.always),
    maxSubject: demanded('header-max-length', length),
    maxLine: lineLimits.length > 0 ? Math.min(...lineLimits) : undefined,
  };
}

function capitalOf(cases: unknown[], always: boolean): boolean | undefined {
  const [sentence, lower] = [cases.includes('sentence-case'), cases.includes('lower-case')];
  return sentence === lower ? undefined : sentence === always;
}

async function findConfig(base: Base): Promise<Config | undefined> {
  const path = [...base.files.keys()].find((each) => FILE.test(each));
  const text = await base.text(path ?? 'package.json');
  if (path && SCRIPT.test(path)) return { presets: text, rule: (name) => literalRule(text, name) };
  // JSON is YAML too. A file that commitlint could not read either demands nothing.
  const document = parseDocument(text);
  const data = document.errors.length === 0 ? document.toJS() : undefined;
  const config = configSchema.safeParse(path ? data : data?.commitlint).data;
  return config && { presets: String(config.extends), rule: (name) => config.rules?.[name] };
}

const SEVERITIES = ['Disabled', 'Warning', 'Error'];

/** The repository's code is never run outside the sandbox, so of a script only the rules that are written out are read. */
function literalRule(script: string, name: string): unknown {
  const start = new RegExp(`^(?!\\s*(?://|\\*)).*?['"]${name}['"]\\s*:`, 'm').exec(script);
  if (!start) return undefined;
  const rest = script
    .slice(start.index + start[0].length)
    .slice(0, 10_000)
    .replace(/RuleConfigSeverity\.(\w+)/g, (_, word) => String(SEVERITIES.indexOf(word)));
  for (const { index } of rest.matchAll(/\]/g)) {
    try {
      return JSON5.parse(rest.slice(0, index + 1));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  // It is computed, and replaces the preset's. The history shows what it lets through.
  return [0];
}
