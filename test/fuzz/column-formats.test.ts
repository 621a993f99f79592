import { test } from 'node:test';
import { fileFormat } from '../../src/files/formats.ts';
import { fuzzFormat } from '../support/columns.ts';

// Without compression, damage reaches the decoding of values.
for (const [name, options, count] of [
  ['avro', { 'file.compression': 'null' }, 300],
  ['avro', { 'file.compression': 'zstd' }, 60],
  ['mosaic', { 'mosaic.stats-columns': 'field 3, field 12' }, 150],
  ['mosaic', { 'mosaic.num-buckets': '1' }, 60],
] as const) {
  test(`a damaged ${name} file under ${JSON.stringify(options)} is read or refused by its name`, () =>
    fuzzFormat(fileFormat(name), { options, count }));
}
