// The options that say where a store is and who asks. Misspelt, they would give way to the machine's own settings, so
// near misses are refused. The others are too close to Hadoop's many names for that.

import type { Option } from '../../types/options.ts';
import { ossOptions } from './oss/options.ts';
import { s3Options } from './s3/options.ts';

const ACCESS = ['endpoint', 'region', 'keyId', 'secret', 'token'] as const;

export const accessOptions: Readonly<Record<string, Option<unknown>>> = Object.fromEntries(
  [s3Options, ossOptions].flatMap((group) => ACCESS.map((name) => [group[name].key, group[name]])),
);
