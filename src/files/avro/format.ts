import { type DataType, isText, isTimestamp } from '../../types/data-type.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { decodedFormat } from '../columns/column-format.ts';
import { compressionOf } from '../compression.ts';

const CODECS = ['zstandard', 'snappy', 'deflate', 'null'] as const;
export type AvroCodec = (typeof CODECS)[number];

const avroOptions = {
  codec: option(optionTypes.choice(...CODECS), {
    key: 'avro.codec',
    description: 'How new Avro files are compressed, in place of `file.compression`.',
  }),
};

export function codecOf(options: Options): AvroCodec {
  const name = avroOptions.codec.read(options) ?? compressionOf('Avro', ['zstd', ...CODECS, 'none'], options);
  return name === 'zstd' ? 'zstandard' : name === 'none' ? 'null' : name;
}

function cannotHold(type: DataType): string | undefined {
  if (isTimestamp(type) && type.precision > 6) return 'its timestamps have a precision of at most 6';
  if (type.kind === 'TIME' && type.precision > 3) return 'its times have a precision of at most 3';
  if (type.kind === 'MULTISET' && !isText(type.element)) return 'Paimon keeps only multisets of strings in it';
  return undefined;
}

export const avroFormat = decodedFormat({
  name: 'avro',
  options: avroOptions,
  cannotHold,
  checkOptions: (options) => void codecOf(options),
  decoder: async () => (await import('./decoder.ts')).avroDecoder,
  write: async (...args) => (await import('./write.ts')).writeAvro(...args),
});
