import { isTestFile } from '../../src/boundary/test-files.js';

test('tests and their fixtures are told in every common layout', () => {
  const paths =
    `test/a.js src/a.test.tsx src/__tests__/a.js a.spec.ts test.js pkg/a_test.go pkg/testdata/a.json test_a.py
    tests/data/a.csv src/test/java/A.java src/CartTest.kt App.Tests/A.cs Tests/AppTests/A.swift spec/models/a_spec.rb
    spec/support/helper.rb src/parser/tests.rs a_test.exs a_test.dart a_unittest.cc src/setupTests.ts
    internal/testutil/assert.go spec/cassettes/login.yml out/help.golden`.split(/\s+/);
  expect(paths.filter((path) => !isTestFile(path))).toEqual([]);
});

test('source with a similar name is no test', () => {
  const paths =
    `src/latest.ts src/contest.py src/test-files.ts src/ab-test.ts src/jobs/spec.ts specs/login.md src/Contest.java
    docs/testing.md src/attests/a.ts`.split(/\s+/);
  expect(paths.filter(isTestFile)).toEqual([]);
});
