// The event that says how the rows of a table are laid out.
import { corrupt, unsupported } from '../../../types/errors.ts';
import { Cursor } from '../wire/cursor.ts';
import { FieldType } from '../wire/field-types.ts';

export interface MappedColumn {
  /** A `FieldType`. */
  readonly type: number;
  /** The bytes of a value, if all have the same size. */
  readonly size: number;
  /** If they do not, the bytes of the length that comes before each. */
  readonly prefix: number;
  /** Digits of a DECIMAL, bits of a BIT, and the most bytes of a CHAR or VARCHAR. */
  readonly length: number;
  readonly scale: number;
  // The rest depends on the server's version and its `binlog_row_metadata`.
  unsigned?: boolean;
  charset?: string | undefined;
  name?: string;
  labels?: Buffer[];
}

/** Collation numbers, each with its character set. */
export type Collations = ReadonlyMap<number, string>;

export class TableMap {
  readonly database: string;
  readonly name: string;
  private readonly layoutStart: number;

  /** `bytes` starts at the database's name. */
  constructor(
    readonly bytes: Buffer,
    private readonly collations: Collations,
  ) {
    const cursor = new Cursor(bytes);
    this.database = cursor.text(cursor.uint(1));
    cursor.skip(1);
    this.name = cursor.text(cursor.uint(1));
    this.layoutStart = cursor.at + 1;
  }

  /** Decoded only on request, so that nothing about a table that is not captured can stop a job. */
  columns(): MappedColumn[] {
    const cursor = new Cursor(this.bytes, this.layoutStart);
    const types = cursor.sized();
    const details = new Cursor(cursor.sized());
    const columns = Array.from(types, (type) => readColumn(type, details));
    // Which columns may be NULL.
    cursor.skip(Math.ceil(columns.length / 8));
    while (cursor.remaining > 0) this.annotate(columns, cursor.uint(1), new Cursor(cursor.sized()));
    return columns;
  }

  private annotate(columns: MappedColumn[], field: number, data: Cursor): void {
    const ofType = (...types: number[]): MappedColumn[] => columns.filter(({ type }) => types.includes(type));
    const charset = (): string | undefined => this.collations.get(data.packed());
    const texts = (): MappedColumn[] => ofType(FieldType.string, FieldType.varchar, FieldType.blob, FieldType.vector);
    if (field === Metadata.signedness) {
      // Versions differ in whether a YEAR has a bit, so nothing after one is known.
      for (const [i, column] of ofType(...NUMERIC, FieldType.year).entries()) {
        if (column.type === FieldType.year) break;
        column.unsigned = (data.bytes.readUInt8(i >> 3) & (0x80 >> (i & 7))) !== 0;
      }
    } else if (field === Metadata.usualCharset) {
      const [all, usual] = [texts(), charset()];
      for (const column of all) column.charset = usual;
      while (data.remaining > 0) Object.assign(all[data.packed()] ?? {}, { charset: charset() });
    } else if (field === Metadata.charsets) {
      for (const column of texts()) column.charset = charset();
    } else if (field === Metadata.names) {
      for (const column of columns) column.name = data.text(data.packed());
    } else if (field === Metadata.setLabels || field === Metadata.enumLabels) {
      for (const column of ofType(field === Metadata.setLabels ? FieldType.set : FieldType.enum)) {
        column.labels = [];
        for (let count = data.packed(); count > 0; count--) column.labels.push(data.sized());
      }
    }
  }
}

const Metadata = { signedness: 1, usualCharset: 2, charsets: 3, names: 4, setLabels: 5, enumLabels: 6 } as const;

const FIXED_SIZES = new Map<number, number>([
  [FieldType.tiny, 1],
  [FieldType.short, 2],
  [FieldType.int24, 3],
  [FieldType.long, 4],
  [FieldType.longLong, 8],
  [FieldType.year, 1],
  [FieldType.date, 3],
]);
const WHOLE_SECOND_SIZES = { [FieldType.time2]: 3, [FieldType.timestamp2]: 4, [FieldType.datetime2]: 5 };
const { tiny, short, int24, long, longLong, float, double, decimal } = FieldType;
const NUMERIC = [tiny, short, int24, long, longLong, float, double, decimal];

/** A DECIMAL keeps nine digits in four bytes, and the rest on each side of its point in as few as hold them. */
export function digitBytes(digits: number): number {
  return Math.floor(digits / 9) * 4 + (((digits % 9) + 1) >> 1);
}

function readColumn(type: number, details: Cursor): MappedColumn {
  const column = (known: Partial<MappedColumn>): MappedColumn => ({
    type,
    size: 0,
    prefix: 0,
    length: 0,
    scale: 0,
    ...known,
  });
  const text = (length: number): MappedColumn => column({ length, prefix: length > 255 ? 2 : 1 });
  const within = (least: number, most: number): number => {
    const value = details.uint(1);
    if (value < least || value > most) throw corrupt(`a column of type ${type} cannot have the size ${value}`);
    return value;
  };
  switch (type) {
    case FieldType.float:
    case FieldType.double:
      details.skip(1);
      return column({ size: type === FieldType.float ? 4 : 8 });
    case FieldType.decimal: {
      const length = within(1, 65);
      const scale = within(0, length);
      return column({ length, scale, size: digitBytes(length - scale) + digitBytes(scale) });
    }
    case FieldType.time2:
    case FieldType.timestamp2:
    case FieldType.datetime2: {
      const scale = within(0, 6);
      return column({ scale, size: WHOLE_SECOND_SIZES[type] + ((scale + 1) >> 1) });
    }
    case FieldType.bit: {
      const length = within(0, 7) + 8 * within(0, 8);
      return column({ length, size: Math.ceil(length / 8) });
    }
    case FieldType.varchar:
      return text(details.uint(2));
    case FieldType.string: {
      const real = details.uint(1);
      if (real === FieldType.enum || real === FieldType.set) return column({ type: real, size: within(1, 8) });
      // Two bits of the real type are flipped to hold the top of the length.
      return text((((real & 0x30) ^ 0x30) << 4) | details.uint(1));
    }
    case FieldType.blob:
    case FieldType.json:
    case FieldType.geometry:
    case FieldType.vector:
      return column({ prefix: within(1, 4) });
    default:
      if (!FIXED_SIZES.has(type)) throw unsupported(`the binlog's column type ${type}`);
      return column({ size: FIXED_SIZES.get(type)! });
  }
}
