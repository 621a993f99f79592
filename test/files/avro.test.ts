import { fileFormat } from '../../src/files/formats.ts';
import { testFormat } from '../support/columns.ts';

const avro = fileFormat('avro');

testFormat(
  avro,
  ['zstd', 'snappy', 'deflate', 'null'].map((name) => ({ 'file.compression': name })),
);
