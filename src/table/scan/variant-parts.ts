import { variantOptions } from '../../files/parquet/variant/options.ts';
import { isVariant } from '../../types/data-type.ts';
import { isChained } from '../chain/options.ts';
import { startModeOf } from '../history/start-options.ts';
import { mergeEngineOf } from '../merge/engines.ts';
import type { Table } from '../table.ts';
import { tracksRows } from '../tracking/options.ts';
import { scanOptions } from './options.ts';

/**
 * Whether a scan may read parts of variants as if they were columns. Each row must then be one record of the table's
 * own files: a merge by column would take a part that is missing for a variant that is NULL.
 */
export function readsVariantParts(table: Table): boolean {
  const { fields, options } = table;
  return (
    fields.some(({ type }) => isVariant(type)) &&
    variantOptions.prunes.read(options) &&
    (table.primaryKey.length === 0 || mergeEngineOf(table).keepsWholeRecords) &&
    startModeOf(options) !== 'incremental' &&
    !(isChained(table) || tracksRows(table) || scanOptions.fallbackBranch.read(options))
  );
}
