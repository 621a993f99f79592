import { option, optionTypes } from '../../types/options.ts';

export const dynamicBucketOptions = {
  targetRows: option(optionTypes.integer(1), {
    key: 'dynamic-bucket.target-row-num',
    default: '2000000',
    description: 'With `bucket` = -1, the keys that a bucket takes before the next one opens.',
  }),
  maxBuckets: option(optionTypes.integer(-1), {
    key: 'dynamic-bucket.max-buckets',
    default: '-1',
    description: 'With `bucket` = -1, the most buckets in a partition; -1 for no limit.',
  }),
};
