import { type DataType, entryTypes, type Field, isTimestamp, isVariant, types } from '../../../types/data-type.ts';
import type { Options } from '../../../types/options.ts';
import type { HeldFormat } from '../../file-format.ts';
import { containsType } from '../convert-sql.ts';
import { isNanosecond } from '../int96.ts';
import { storedSql } from '../layout.ts';
import { parquetCompression } from '../write.ts';
import { ParquetEncoder } from './files.ts';

const HELD: HeldFormat = {
  stored: (sql, type) => ({ sql: storedSql(sql, type), type: storedType(type) }),
  writer: (work, request) => new ParquetEncoder(work, request),
};

/** Variants, INT96 and the rarer compressions are left to the engine. */
export function heldParquet(fields: readonly Field[], options: Options): HeldFormat | undefined {
  const isRare = ({ type }: Field): boolean => containsType(type, (inner) => isVariant(inner) || isNanosecond(inner));
  return ['zstd', 'none', 'uncompressed'].includes(parquetCompression(options)) && !fields.some(isRare)
    ? HELD
    : undefined;
}

/** What `storedSql` gives. */
function storedType(type: DataType): DataType {
  if (type.kind === 'ROW') return types.row(type.fields.map((field) => ({ ...field, type: storedType(field.type) })));
  if (type.kind === 'ARRAY') return types.array(storedType(type.element));
  if (type.kind === 'MAP' || type.kind === 'MULTISET') {
    const [key, value] = entryTypes(type);
    return types.map(storedType(key), storedType(value));
  }
  return type.kind === 'TIME' ? types.int : isTimestamp(type) ? types.bigint : type;
}
