import { Converted, Physical, type SchemaElement } from '../../files/parquet/metadata.ts';
import type { DataType } from '../../types/data-type.ts';

/** How values of a type are kept in a `Column` and in Parquet. A BOOLEAN is an INT there, and any nested type is text. */
export interface Storage {
  readonly width: number;
  readonly element: Omit<SchemaElement, 'name'> & { readonly type: number };
}

export function storageOf(type: DataType): Storage {
  const int32 = (converted?: number): Storage => ({ width: 4, element: { type: Physical.int32, converted } });
  const int64 = (converted?: number): Storage => ({ width: 8, element: { type: Physical.int64, converted } });
  switch (type.kind) {
    case 'BOOLEAN':
    case 'INT':
      return int32();
    case 'TINYINT':
      return int32(Converted.int8);
    case 'SMALLINT':
      return int32(Converted.int16);
    case 'DATE':
      return int32(Converted.date);
    case 'BIGINT':
      return int64();
    case 'TIME':
      return int64(Converted.timeMicros);
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return int64(Converted.timestampMicros);
    case 'FLOAT':
      return { width: 4, element: { type: Physical.float } };
    case 'DOUBLE':
      return { width: 8, element: { type: Physical.double } };
    case 'DECIMAL': {
      const { precision, scale } = type;
      const wide = { width: 16, element: { type: Physical.fixed, typeLength: 16 } };
      const { width, element } = precision <= 9 ? int32() : precision <= 18 ? int64() : wide;
      return { width, element: { ...element, converted: Converted.decimal, precision, scale } };
    }
    case 'BINARY':
    case 'VARBINARY':
      return { width: 0, element: { type: Physical.bytes } };
    default:
      return { width: 0, element: { type: Physical.bytes, converted: Converted.utf8 } };
  }
}
