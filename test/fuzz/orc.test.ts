import { test } from 'node:test';
import { orcFormat } from '../../src/files/orc/format.ts';
import { fuzzFormat } from '../support/columns.ts';

for (const compression of ['none', 'zstd', 'lz4']) {
  test(`a damaged ORC file is read or refused by name: ${compression}`, () =>
    fuzzFormat(orcFormat, { options: { 'file.compression': compression }, count: compression === 'none' ? 150 : 40 }));
}
