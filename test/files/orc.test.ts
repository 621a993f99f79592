import { orcFormat } from '../../src/files/orc/format.ts';
import { testFormat } from '../support/columns.ts';

testFormat(orcFormat, [
  { 'orc.row.index.stride': '1000', 'orc.stripe.size': '500 kb' },
  ...['zlib', 'snappy', 'lz4', 'lzo', 'none'].map((name) => ({ 'file.compression': name })),
  { 'orc.row.index.stride': '0' },
]);
