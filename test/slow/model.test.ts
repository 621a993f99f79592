import { PROFILES } from '../model/profiles.ts';
import { testProfiles } from '../model/run.ts';

await testProfiles(PROFILES, 25);
