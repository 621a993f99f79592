import { testProfiles } from '../model/run.ts';

await testProfiles({ stride: 3, length: 20 });
// Large writes take other paths through the writer and the reader.
await testProfiles({ stride: 31, length: 8, scale: 600 });
