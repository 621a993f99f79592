import { option, optionTypes } from '../../types/options.ts';
import type { Table } from '../table.ts';

const { boolean, size } = optionTypes;

export const writeOptions = {
  targetFileSize: option(size, {
    key: 'target-file-size',
    description: 'The size at which a new data file starts: 128 mb with a primary key, else 256 mb.',
  }),
  thinFiles: option(boolean, {
    key: 'data-file.thin-mode',
    default: 'false',
    description: 'Data files of a primary-key table hold the key columns once instead of twice.',
  }),
  dynamicOverwrite: option(boolean, {
    key: 'dynamic-partition-overwrite',
    default: 'true',
    description: 'INSERT OVERWRITE replaces the partitions that it writes, not all that its PARTITION clause covers.',
  }),
};

export function targetFileSize(table: Table): number {
  return writeOptions.targetFileSize.read(table.options) ?? (table.primaryKey.length > 0 ? 128 : 256) * 2 ** 20;
}

/** Compaction rewrites a smaller file along with its neighbours. */
export const smallFileSize = (table: Table): number => targetFileSize(table) * 0.7;
