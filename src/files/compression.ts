import { invalid } from '../types/errors.ts';
import { type Options, option, optionTypes } from '../types/options.ts';

/** Each format takes some of them. */
export const anyCompression = optionTypes.choice(
  ...(['zstd', 'snappy', 'gzip', 'lz4', 'none', 'uncompressed'] as const),
  ...(['zlib', 'lzo', 'deflate', 'bzip2', 'xz', 'zstandard', 'null'] as const),
);

export const compressionOptions = {
  compression: option(anyCompression, {
    key: 'file.compression',
    default: 'zstd',
    description: 'How new data files are compressed. Each [format](../store/file-formats.md) takes some of these.',
  }),
  zstdLevel: option(optionTypes.integer(), {
    key: 'file.compression.zstd-level',
    default: '1',
    description: 'From 1, the fastest, to 22, the smallest.',
  }),
};

/** The value of `file.compression`, which must be one of those that the format writes. */
export function compressionOf<const Name extends string>(
  format: string,
  written: readonly Name[],
  options: Options,
): Name {
  const asked = compressionOptions.compression.read(options);
  const found = written.find((name) => name === asked);
  if (found) return found;
  throw invalid(
    `${format} files cannot be compressed with '${asked}'; set 'file.compression' to one of ${written.join(', ')}`,
  );
}
