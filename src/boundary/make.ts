interface Rule {
  needs: string[];
  lines: string[];
}

/** The shell lines that a Makefile or justfile runs for some goals, in order, or for its first rule if none is named. */
export function recipesOf(makefile: string, goals: string[]): string[] {
  const { rules, variables } = readRules(makefile);
  const expand = (text: string, depth = 0): string =>
    text.replace(/\$\$|\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (whole, make?: string, just?: string) => {
      if (whole === '$$') return '$';
      const value = variables.get(make ?? just ?? '');
      return value === undefined || depth > 5 ? `$${make ?? just}` : expand(value, depth + 1);
    });
  const named = goals.filter((goal) => rules.has(goal));
  const first = variables.get('.DEFAULT_GOAL') ?? [...rules.keys()].find((name) => !/^\.|%/.test(name));
  const reached = new Set<string>();
  const lines = [...makefile.matchAll(/\$\(shell ([^()]*)\)/g)].map(([, command = '']) => expand(command));
  const reach = (goal: string): void => {
    if (reached.has(goal)) return;
    reached.add(goal);
    const { needs, lines: own } = rules.get(goal) ?? { needs: [], lines: [] };
    const names = needs.flatMap((need) => expand(need).split(' '));
    names.forEach(reach);
    lines.push(...own.map((line) => expand(line).replaceAll('$<', names[0] ?? '')));
  };
  (named.length > 0 ? named : [first ?? '']).forEach(reach);
  return lines;
}

function readRules(makefile: string): { rules: Map<string, Rule>; variables: Map<string, string> } {
  const rules = new Map<string, Rule>();
  const variables = new Map([['MAKE', 'make']]);
  let open: Rule[] = [];
  for (const line of makefile.replaceAll('\\\n', ' ').split('\n')) {
    const [, variable, value = ''] = /^(?:export )?([\w.]+)\s*[:?+]*=(.*)/.exec(line) ?? [];
    const [, targets, needs = '', inline = ''] = /^([^\s:#][^:#]*):+([^;#]*);?(.*)/.exec(line) ?? [];
    if (variable) variables.set(variable, value.trim());
    else if (targets) {
      open = targets.split(/\s+/).map((name) => {
        const rule = rules.get(name) ?? { needs: [], lines: [] };
        rule.needs.push(...(needs.match(/\S+/g) ?? []));
        rule.lines.push(inline);
        rules.set(name, rule);
        return rule;
      });
    } else if (/^\s/.test(line)) for (const rule of open) rule.lines.push(line.replace(/^[\s@+-]+/, ''));
  }
  return { rules, variables };
}
