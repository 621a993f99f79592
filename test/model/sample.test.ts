// test/slow/model.test.ts runs more profiles, with longer histories.
import { testProfiles } from './run.ts';

await testProfiles({ stride: 29, length: 10 });
