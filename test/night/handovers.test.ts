import { jest } from '@jest/globals';

const lasting = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
// Jest's fake clock does not reach this module.
jest.unstable_mockModule('node:timers/promises', () => ({ setTimeout: lasting }));
const { Handovers } = await import('../../src/night/handovers.js');

let handovers;
let isOver;
beforeEach(() => {
  jest.useFakeTimers();
  [handovers, isOver] = [new Handovers(), false];
});
afterEach(() => jest.useRealTimers());

const giveWay = (isCalledOff = () => false) =>
  void handovers.giveWay(isCalledOff).then(() => {
    isOver = true;
  });
const overAfter = (ms) => jest.advanceTimersByTimeAsync(ms).then(() => isOver);

test('with no handover, nothing waits', async () => {
  giveWay();
  expect(await overAfter(0)).toBe(true);
});

test('the moment between two steps of a handover lets nothing in', async () => {
  handovers.during(lasting(1000));
  giveWay();
  expect(await overAfter(1200)).toBe(false);
  handovers.during(lasting(1000));
  expect(await overAfter(1200)).toBe(false);
  expect(await overAfter(300)).toBe(true);
});

test('a step that fails ends its handover', async () => {
  await expect(handovers.during(Promise.reject(new Error('Setup failed.')))).rejects.toThrow('Setup failed.');
  giveWay();
  expect(await overAfter(500)).toBe(true);
});

test('a step that hangs holds others for half a minute, and later ones not at all', async () => {
  handovers.during(lasting(3_600_000));
  giveWay();
  expect(await overAfter(29_000)).toBe(false);
  expect(await overAfter(2000)).toBe(true);
  isOver = false;
  giveWay();
  expect(await overAfter(0)).toBe(true);
});

test('a task that is stopped waits no longer', async () => {
  let isStopped = false;
  handovers.during(lasting(10_000));
  giveWay(() => isStopped);
  expect(await overAfter(1000)).toBe(false);
  isStopped = true;
  expect(await overAfter(100)).toBe(true);
});
