import { type DataType, type Field, isBinary, isNested, typeName } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { decodedFormat } from '../columns/column-format.ts';
import { compressionOf } from '../compression.ts';

export const mosaicOptions = {
  buckets: option(optionTypes.integer(0), {
    key: 'mosaic.num-buckets',
    default: '0',
    description: "How many buckets a Mosaic file's columns are sorted into. With 0, up to 100.",
  }),
  statsColumns: option(optionTypes.names, {
    key: 'mosaic.stats-columns',
    description: 'The columns whose bounds a Mosaic file keeps for each row group, so that reads can skip groups.',
  }),
  groupsAhead: option(optionTypes.integer(0), {
    key: 'mosaic.read.prefetch-row-groups',
    default: '8',
    description: 'How many row groups of a Mosaic file are read ahead of the one being decoded. 0 turns that off.',
  }),
  bytesAhead: option(optionTypes.size, {
    key: 'mosaic.read.prefetch-max-bytes',
    default: '64 mb',
    description: 'The most that the row groups read ahead may take once decoded, by an estimate.',
  }),
  groupSize: option(optionTypes.size, {
    key: 'file.block-size',
    description: 'The most bytes in a row group of a Mosaic file before compression. Unless set, 256 mb.',
  }),
};

/** The positions of the fields that `mosaic.stats-columns` names. */
export function statsPositions(options: Options, fields: readonly Field[]): number[] {
  const { statsColumns } = mosaicOptions;
  const positions = new Map(fields.map(({ name }, position) => [name, position]));
  return [...new Set(statsColumns.read(options))].map((name) => {
    const position = positions.get(name);
    const subject = `option '${statsColumns.key}' names '${name}'`;
    if (position === undefined)
      throw invalid(`${subject}, which is no column${didYouMean(name, [...positions.keys()])}`);
    const { type } = fields[position]!;
    if (isBinary(type) || (type.kind === 'DECIMAL' && type.precision > 18)) {
      throw invalid(`${subject}, but Mosaic keeps no bounds of ${typeName(type)}; take it off the list`);
    }
    return position;
  });
}

export function checkMosaicOptions(options: Options, fields: readonly Field[]): void {
  compressionOf('Mosaic', ['zstd'], options);
  statsPositions(options, fields);
}

const cannotHold = (type: DataType): string | undefined => (isNested(type) ? 'it has no nested types' : undefined);

export const mosaicFormat = decodedFormat({
  name: 'mosaic',
  options: mosaicOptions,
  cannotHold,
  checkOptions: checkMosaicOptions,
  decoder: async () => (await import('./decoder.ts')).mosaicDecoder,
  write: async (...args) => (await import('./write.ts')).writeMosaic(...args),
});
