import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toKelvin } from '../src/celsius.js';

test('water freezes at 273.15 K', () => assert.equal(toKelvin(0), 273.15));
