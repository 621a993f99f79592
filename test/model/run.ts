import { test } from 'node:test';
import { openLake } from '../support/lake.ts';
import { checkHistory } from './history.ts';
import { PROFILES } from './profiles.ts';

/**
 * Tests every `stride`th profile with a history of `size.length` steps, in which two lakes with caches of their own take
 * turns. `MODEL_SEED=1`, `2`, … picks other profiles and other histories.
 */
export async function testProfiles({ stride, ...size }) {
  const { lake, warehouse } = await openLake();
  const lakes = [lake, (await openLake({ warehouse })).lake];
  const seed = Number(process.env.MODEL_SEED ?? 0);
  for (const [i, profile] of PROFILES.entries()) {
    if ((i + seed) % stride !== 0) continue;
    test(`a random history equals the model: ${profile.name}, ${JSON.stringify(size)}`, () =>
      checkHistory({ lakes, warehouse }, profile, seed * 1000 + i, size));
  }
}
