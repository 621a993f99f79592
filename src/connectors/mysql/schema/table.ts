// A MySQL table's definition, as the server itself would report it. All of it is plain JSON, for checkpoints.

export const INTEGER_TYPES = ['tinyint', 'smallint', 'mediumint', 'int', 'bigint'] as const;
/** In order of size. */
export const TEXT_TYPES = ['tinytext', 'text', 'mediumtext', 'longtext'] as const;
export const BLOB_TYPES = ['tinyblob', 'blob', 'mediumblob', 'longblob'] as const;
export const SPATIAL_TYPES = [
  'geometry',
  'point',
  'linestring',
  'polygon',
  'multipoint',
  'multilinestring',
  'multipolygon',
  'geomcollection',
] as const;

/** The names of information_schema's DATA_TYPE. Aliases, such as BOOL and SERIAL, are resolved. */
export type MysqlTypeName =
  | (typeof INTEGER_TYPES | typeof TEXT_TYPES | typeof BLOB_TYPES | typeof SPATIAL_TYPES)[number]
  | 'decimal'
  | 'float'
  | 'double'
  | 'bit'
  | 'year'
  | 'date'
  | 'time'
  | 'datetime'
  | 'timestamp'
  | 'char'
  | 'varchar'
  | 'binary'
  | 'varbinary'
  | 'enum'
  | 'set'
  | 'json'
  | 'vector';

/** A member that does not apply, or is false, is left out. */
export type MysqlColumn = Readonly<{
  name: string;
  type: MysqlTypeName;
  /**
   * Characters of CHAR and VARCHAR, bytes of BINARY and VARBINARY, bits of BIT, digits of DECIMAL and FLOAT(m, d).
   * Of the integers only a signed TINYINT(1) has one.
   */
  length?: number;
  /** Digits after the point: always there for DECIMAL, TIME, DATETIME and TIMESTAMP. */
  scale?: number;
  unsigned?: true;
  nullable: boolean;
  /** Always there for CHAR, VARCHAR, the TEXT types, ENUM and SET. `utf8` is spelt `utf8mb3`. */
  charset?: string;
  collation?: string;
  /** Of ENUM and SET, in order. */
  labels?: readonly string[];
  /** The default as SQL text, unless it is NULL. Equal defaults may be spelt differently. */
  default?: string;
  comment?: string;
  generated?: 'virtual' | 'stored';
  /** `SELECT *` leaves it out, but the binlog has it. */
  invisible?: true;
}>;

export type MysqlTable = Readonly<{
  database: string;
  name: string;
  /** In the order of a binlog row. */
  columns: readonly MysqlColumn[];
  /** Empty if there is none. */
  primaryKey: readonly string[];
  /** For columns that are added later. */
  collation: string;
  comment?: string;
}>;
