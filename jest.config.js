import { availableParallelism } from 'node:os';

export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['/node_modules/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  // Tests mostly wait on real processes, which need the remaining cores, or on timers, which need none.
  maxWorkers: Math.max(3, Math.floor(availableParallelism() / 2)),
  // Starting a program takes longer the larger its parent is, and tests start thousands.
  workerIdleMemoryLimit: '120MB',
  // Jest's cleanup of globals makes signal-exit overflow the stack when two files run in one process.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  // Only a hang reaches this: no test may fail for running slowly.
  testTimeout: 300_000,
};
