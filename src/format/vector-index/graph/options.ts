import { type OptionType, option, optionTypes } from '../../../types/options.ts';

const { choice, integer, long } = optionTypes;

const between = (least: number, most: number): OptionType<number> => ({
  expected: `a whole number from ${least} to ${most}`,
  parse: (text) => (Number(text) <= most ? integer(least).parse(text) : undefined),
});

const atLeastOne: OptionType<number> = {
  expected: 'a number of at least 1',
  parse: (text) => (Number(text) >= 1 && Number.isFinite(Math.fround(Number(text))) ? Number(text) : undefined),
};

export const diskAnnBuildOptions = {
  preset: option(choice('fast_build', 'balanced', 'high_recall'), {
    key: 'diskann.build-preset',
    default: 'balanced',
    description: 'The defaults of the next four options: 48, 64, 1.15, f16; 64, 100, 1.2, f16; or 96, 200, 1.2, f32.',
  }),
  degree: option(between(1, 1023), {
    key: 'diskann.max-degree',
    description: 'The most neighbours that a row has in the graph.',
  }),
  width: option(between(1, 4096), {
    key: 'diskann.build-search-list-size',
    description: "The candidates among which a row's neighbours are chosen; at least `diskann.max-degree`.",
  }),
  alpha: option(atLeastOne, {
    key: 'diskann.alpha',
    description: 'A higher value keeps more of the edges that run alongside others.',
  }),
  encoding: option(choice('auto', 'f16', 'f32'), {
    key: 'diskann.raw-vector-encoding',
    default: 'auto',
    description: 'The precision of the vectors by which candidates are ranked in the end.',
  }),
  layout: option(choice('auto', 'compact', 'interleaved'), {
    key: 'diskann.storage-layout',
    default: 'auto',
    description: "`interleaved` keeps each vector beside its row's edges; otherwise vectors have their own section.",
  }),
  bits: option(choice('4', '8'), {
    key: 'diskann.pq.bits',
    default: '8',
    description: 'The size of each part of the codes that steer a search.',
  }),
  seed: option(long, {
    key: 'diskann.seed',
    default: '42',
    description: 'Decides the order in which rows join the graph.',
  }),
  buildDistance: option(choice('auto', 'full_precision', 'product_quantized'), {
    key: 'diskann.build-distance',
    description: "Accepted for Paimon's sake; Lochan always builds at full precision.",
  }),
  memoryBudget: option(long, {
    key: 'diskann.memory-budget-bytes',
    description: "Accepted for Paimon's sake; a build's memory follows the rows of a shard.",
  }),
};

export const hnswBuildOptions = {
  degree: option(between(2, 256), {
    key: '<index>.m',
    aliases: ['<index>.hnsw.m'],
    default: '16',
    description: "The neighbours of a row in HNSW's upper layers. The lowest has twice as many.",
  }),
  width: option(between(1, 4096), {
    key: '<index>.ef_construction',
    aliases: ['<index>.hnsw.ef-construction'],
    default: '100',
    description: "The candidates among which a row's neighbours in HNSW are chosen.",
  }),
};

export const graphSearchOptions = {
  hnswWidth: option(integer(0), {
    key: 'hnsw.ef_search',
    default: '0',
    description: 'The candidates that a search keeps in each HNSW graph, and at least `top_k`. 0 means 64.',
  }),
  listSize: option(integer(1), {
    key: 'diskann.search.list_size',
    aliases: ['diskann.l_search'],
    description: 'The candidates that a DiskANN search keeps; by default 1.5 times `top_k`, and at least 16.',
  }),
  beamWidth: option(integer(1), {
    key: 'diskann.search.beam_width',
    default: '4',
    description: 'The candidates whose edges a DiskANN search fetches at once.',
  }),
};
