import { test } from 'node:test';
import { openLake } from '../support/lake.ts';
import { checkHistory } from './history.ts';

/** One test per profile. Two lakes with caches of their own take turns. `MODEL_SEED` picks other histories. */
export async function testProfiles(profiles, length) {
  const { lake, warehouse } = await openLake();
  const lakes = [lake, (await openLake({ warehouse })).lake];
  const firstSeed = Number(process.env.MODEL_SEED ?? 0) * 1000;
  for (const [i, profile] of profiles.entries()) {
    test(`a random history equals the model: ${profile.name}`, () =>
      checkHistory({ lakes, warehouse }, profile, firstSeed + i, length));
  }
}
