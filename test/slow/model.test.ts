import { testProfiles } from '../model/run.ts';

await testProfiles({ stride: 3, length: 20 });
