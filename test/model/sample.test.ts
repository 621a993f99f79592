// test/slow/model.test.ts runs every profile, with longer histories.
import { PROFILES } from './profiles.ts';
import { testProfiles } from './run.ts';

await testProfiles(
  PROFILES.filter((_, i) => i % 13 === 0),
  12,
);
