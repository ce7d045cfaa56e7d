import fc from 'fast-check';
import picomatch from 'picomatch';
import { importsIn } from '../../src/agents/claude-memory.js';
import { coversWholeTool, rulesInWorktree } from '../../src/agents/claude-permissions.js';

const places = { anchor: '/a/b', home: '/a', repo: '/a/b', worktree: '/w[1]/t' };

/** As in .gitignore, a pattern also covers all below what it matches. */
const covers = (rule, path) => {
  const pattern = rule.slice('Read(/'.length, -1);
  return picomatch.isMatch(path, [pattern, `${pattern}/**`]);
};

test('a path rule covers a file in a worktree exactly if it covers that file in the checkout', () => {
  const path = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((parts) => parts.join('/'));
  const rule = fc.tuple(fc.constantFrom('//a/', '~/', '/'), path('a', 'b', 'c', '*', '**'));
  const property = fc.property(rule, path('a', 'b', 'c'), ([start, pattern], file) => {
    const moved = rulesInWorktree(`Read(${start}${pattern})`, places);
    const inWorktree = moved.some((each) => covers(each, `${places.worktree}/${file}`));
    expect(inWorktree).toBe(covers(moved[0], `${places.repo}/${file}`));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a command rule that names the checkout holds for the worktree's copy too", () => {
  expect(rulesInWorktree('Bash(/a/b/deploy.sh:*)', places)).toEqual([
    'Bash(/a/b/deploy.sh:*)',
    'Bash(/w[1]/t/deploy.sh:*)',
  ]);
});

test('a rule for a whole tool is told from a narrow one', () => {
  const whole = ['*', 'Bash', 'Bash(*)', 'Edit(**)', 'Edit(./**)', 'Read(//**)'];
  expect([...whole, 'Bash(rm:*)', 'Edit(src/**)', 'WebFetch'].filter(coversWholeTool)).toEqual(whole);
});

test('imports are read from prose alone', () => {
  const text = '# @a.md\n- see @~/b\\ c.md#part and `@d.md`, me@e.md\n\n```\n@f.md\n```\n<!-- @g.md -->\n';
  expect(importsIn(text)).toEqual(['a.md', '~/b c.md']);
});
