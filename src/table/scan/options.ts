import { option, optionTypes } from '../../types/options.ts';

export const scanOptions = {
  sortPartitions: option(optionTypes.boolean, {
    key: 'scan.plan-sort-partition',
    default: 'false',
    description: 'An append table reads its partitions in the order of their values, not of their creation.',
  }),
  fallbackBranch: option(optionTypes.text, {
    key: 'scan.fallback-branch',
    description: 'The branch from which batch reads take the partitions that this one lacks.',
  }),
};
