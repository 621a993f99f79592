import fc from 'fast-check';
import { type DataType, entryTypes } from '../../src/types/data-type.ts';
import type { Datum } from '../../src/types/datum.ts';

const digits = (count: number) => fc.bigInt(1n - 10n ** BigInt(count), 10n ** BigInt(count) - 1n);
const signed = (bits: number) => fc.integer({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });

/** Any value of a type, NULL included if the type allows it. */
export function anyValue(type: DataType): fc.Arbitrary<Datum> {
  return type.nullable ? fc.option(presentValue(type), { freq: 5 }) : presentValue(type);
}

function presentValue(type: DataType): fc.Arbitrary<Datum> {
  switch (type.kind) {
    case 'BOOLEAN':
      return fc.boolean();
    case 'TINYINT':
      return signed(8);
    case 'SMALLINT':
      return signed(16);
    case 'BIGINT':
      return fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
    case 'FLOAT':
      return fc.float();
    case 'DOUBLE':
      return fc.double();
    case 'DECIMAL':
      return digits(type.precision);
    case 'CHAR':
    case 'VARCHAR':
      return fc.string({ unit: 'binary', maxLength: Math.min(20, type.length) });
    case 'BINARY':
    case 'VARBINARY':
      return fc.uint8Array({ maxLength: Math.min(20, type.length) });
    case 'DATE':
      return fc.integer({ min: -719_162, max: 2_932_896 });
    case 'TIME':
      return fc.nat(86_399_999);
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return digits((type.precision > 6 ? 9 : 10) + type.precision).map((n) => n * 10n ** BigInt(9 - type.precision));
    case 'ARRAY':
      return fc.array(anyValue(type.element), { maxLength: 4 });
    case 'MAP':
    case 'MULTISET': {
      const [key, value] = entryTypes(type);
      return fc.uniqueArray(fc.tuple(presentValue(key), anyValue(value)), {
        maxLength: 4,
        selector: ([k]) => String(k),
      });
    }
    case 'ROW':
      return fc.tuple(...type.fields.map((field) => anyValue(field.type)));
    default:
      return signed(32);
  }
}
