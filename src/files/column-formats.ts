// The formats besides Parquet. Worker threads load this list, so each entry leaves its codec to load on first use.
import { avroFormat } from './avro/format.ts';
import type { ColumnFormat } from './columns/column-format.ts';
import { lanceFormat } from './lance/format.ts';
import { mosaicFormat } from './mosaic/format.ts';
import { orcFormat } from './orc/format.ts';

export const COLUMN_FORMATS: readonly ColumnFormat[] = [orcFormat, avroFormat, lanceFormat, mosaicFormat];
