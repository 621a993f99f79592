import { type OptionType, option, optionTypes } from '../../types/options.ts';
import { METRICS } from './metric.ts';

const ratio: OptionType<number> = {
  expected: 'a number above 0 and at most 1',
  parse: (text) => (Number(text) > 0 && Number(text) <= 1 ? Number(text) : undefined),
};

const countOrAuto: OptionType<number | 'auto'> = {
  expected: "a whole number of at least 1, or 'auto'",
  parse: (text) => (text === 'auto' ? text : optionTypes.integer(1).parse(text)),
};

/** `<index>` is an index's type, such as `ivf-pq`, or `fields.<column>` for one column. */
export const vectorBuildOptions = {
  metric: option(optionTypes.choice(...METRICS), {
    key: '<index>.distance.metric',
    default: 'inner_product',
    description: "What makes two vectors near. `<index>` is an index's type, such as `ivf-pq`, or `fields.<column>`.",
  }),
  lists: option(countOrAuto, {
    key: '<index>.nlist',
    default: 'auto',
    description: "The clusters in each shard of an IVF index; by default about the square root of the shard's rows.",
  }),
  sampleRatio: option(ratio, {
    key: '<index>.train.sample-ratio',
    default: '1',
    description: "The share of a shard's vectors that an IVF index may learn its clusters and codes from.",
  }),
  codeRatio: option(ratio, {
    key: '<index>.pq.code-ratio',
    default: '0.0625',
    description: "About how large a product-quantised code is, as a share of its vector's size.",
  }),
  parts: option(countOrAuto, {
    key: '<index>.pq.m',
    default: 'auto',
    description: 'The parts of a product-quantised code, instead of `pq.code-ratio`.',
  }),
};

export const ivfOptions = {
  rotate: option(optionTypes.boolean, {
    key: 'ivf-pq.pq.use-opq',
    default: 'false',
    description: 'Whether vectors are rotated before they are coded. Lochan searches such an index, but builds none.',
  }),
  probes: option(optionTypes.integer(1), {
    key: 'ivf.nprobe',
    default: '16',
    description: 'The nearest clusters that a search scans in each shard. A filter that leaves few rows raises it.',
  }),
};
