import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { autoTagOptions } from './auto-tags.ts';
import { checkName } from './names.ts';
import { partitionExpiryOptions } from './partition-expiry.ts';
import { timeReader } from './partition-time.ts';
import { tagPeriodOf } from './tag-periods.ts';

/** Refuses now what would otherwise fail after a later commit. */
export function validateHistoryOptions(options: Options, partitionKeys: readonly string[]): void {
  if (partitionExpiryOptions.time.isSet(options)) {
    if (partitionKeys.length === 0) throw invalid(`'${partitionExpiryOptions.time.key}' needs a partitioned table`);
    timeReader(options, partitionKeys);
  }
  if (autoTagOptions.mode.read(options) !== 'none') tagPeriodOf(options);
  const batchName = autoTagOptions.batchName.read(options);
  if (batchName !== undefined) checkName('tag', batchName);
}
