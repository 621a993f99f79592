import { BLOB_TYPES, INTEGER_TYPES, type MysqlTypeName, SPATIAL_TYPES, TEXT_TYPES } from '../table.ts';
import type { DdlReader } from './reader.ts';
import type { ColumnDefinition } from './statement.ts';

type TypeDefinition = Omit<ColumnDefinition, 'name'>;

const PLAIN_TYPES: readonly MysqlTypeName[] = [
  ...INTEGER_TYPES,
  ...TEXT_TYPES,
  ...BLOB_TYPES,
  ...SPATIAL_TYPES,
  ...(['decimal', 'float', 'double', 'bit', 'year', 'date', 'time', 'datetime', 'timestamp'] as const),
  ...(['char', 'varchar', 'binary', 'varbinary', 'enum', 'set', 'json', 'vector'] as const),
];

const ALIASES: readonly [spellings: string, meaning: Omit<TypeDefinition, 'nullable'> & { nullable?: false }][] = [
  ['BOOL|BOOLEAN', { type: 'tinyint', length: 1 }],
  ['INT1', { type: 'tinyint' }],
  ['INT2', { type: 'smallint' }],
  ['INT3|MIDDLEINT', { type: 'mediumint' }],
  ['INT4|INTEGER', { type: 'int' }],
  ['INT8', { type: 'bigint' }],
  ['SERIAL', { type: 'bigint', unsigned: true, nullable: false }],
  ['DEC|FIXED|NUMERIC', { type: 'decimal' }],
  ['FLOAT4', { type: 'float' }],
  ['DOUBLE PRECISION|FLOAT8 PRECISION|FLOAT8|REAL', { type: 'double' }],
  ['SQL_TSI_YEAR', { type: 'year' }],
  ['CHARACTER', { type: 'char' }],
  ['CHAR VARYING|CHARACTER VARYING|VARCHARACTER', { type: 'varchar' }],
  ['NCHAR|NATIONAL CHAR|NATIONAL CHARACTER', { type: 'char', charset: 'utf8mb3' }],
  [
    'NVARCHAR|NCHAR VARCHAR|NCHAR VARYING|NATIONAL VARCHAR|NATIONAL VARCHARACTER|NATIONAL CHAR VARYING|NATIONAL CHARACTER VARYING',
    { type: 'varchar', charset: 'utf8mb3' },
  ],
  ['LONG|LONG VARCHAR|LONG VARCHARACTER|LONG CHAR VARYING|LONG CHARACTER VARYING', { type: 'mediumtext' }],
  ['LONG VARBINARY', { type: 'mediumblob' }],
  ['GEOMETRYCOLLECTION', { type: 'geomcollection' }],
];

const MEANINGS = new Map([
  ...PLAIN_TYPES.map((type) => [type.toUpperCase(), { type }] as const),
  ...ALIASES.flatMap(([spellings, meaning]) => spellings.split('|').map((spelling) => [spelling, meaning] as const)),
]);
const LONGEST_SPELLING_WORDS = 3;
/** FLOAT(p) with more bits than this is a DOUBLE. */
const FLOAT_BITS = 24;

/** A type's name and arguments, and whether it is signed. */
export function readType(reader: DdlReader): TypeDefinition {
  const definition = readTypeName(reader);
  if (definition.type === 'enum' || definition.type === 'set') {
    definition.labels = reader.tuple(() => readLabel(reader, definition));
    return definition;
  }
  const sizes = reader.sees('(') ? reader.tuple(() => Math.trunc(Number(reader.take('number')))) : [];
  while (reader.seesAny('UNSIGNED', 'ZEROFILL', 'SIGNED')) {
    if (reader.accept('UNSIGNED', 'ZEROFILL', 'SIGNED') !== 'SIGNED' && definition.type !== 'year') {
      definition.unsigned = true;
    }
  }
  return { ...definition, ...sizeOf(definition, sizes) };
}

function readTypeName(reader: DdlReader): TypeDefinition {
  const words = Array.from({ length: LONGEST_SPELLING_WORDS }, (_, ahead) => reader.peek(ahead).key);
  for (; words.length > 0; words.pop()) {
    const spelling = words.join(' ');
    const meaning = MEANINGS.get(spelling);
    if (meaning === undefined) continue;
    reader.expect(spelling);
    if (spelling === 'REAL' && reader.session.realAsFloat) return { type: 'float', nullable: true };
    const nullable = meaning.type !== 'timestamp' || reader.session.explicitDefaultsForTimestamp !== false;
    return { nullable, ...meaning };
  }
  throw reader.unexpected();
}

function sizeOf({ type, unsigned }: TypeDefinition, [length, scale]: readonly number[]): Partial<TypeDefinition> {
  switch (type) {
    case 'tinyint':
      return length === 1 && !unsigned ? { length } : {};
    case 'decimal':
      return { length: length || 10, scale: scale ?? 0 };
    case 'float':
    case 'double':
      if (scale !== undefined) return length ? { length, scale } : {};
      return length !== undefined && length > FLOAT_BITS ? { type: 'double' } : {};
    case 'time':
    case 'datetime':
    case 'timestamp':
      return { scale: length ?? 0 };
    case 'bit':
    case 'char':
    case 'binary':
      return { length: length ?? 1 };
    case 'varchar':
    case 'varbinary':
    case 'text':
    case 'blob':
      return length === undefined ? {} : { length };
    default:
      return {};
  }
}

function readLabel(reader: DdlReader, definition: TypeDefinition): string {
  if (reader.token.kind !== 'bytes') return reader.take('string');
  const digits = reader.take('bytes');
  const bytes = Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, 'hex');
  definition.rawLabels = true;
  return bytes.toString();
}
