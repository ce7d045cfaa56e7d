import { gistOf } from '../../src/domain/decisions.js';

test('the gist of a patch quotes short changes and leaves out long ones', () => {
  const file = (path, range, lines) =>
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ ${range} @@\n${lines}`;
  const patch = file('a.lock', '-0,0 +1,7', '+line\n'.repeat(7)) + file('go.mod', '-1 +1', '-go 1.21\r\n+go 1.22\r\n');
  expect(gistOf(patch)).toEqual(['In go.mod: `- go 1.21`, `+ go 1.22`.']);
  expect(gistOf('diff --git a/a.sh b/a.sh\nold mode 100644\nnew mode 100755\n')).toEqual([]);
});
