// A file's types are a tree in one list, parents first. A type's index is the number of its column.
import { bareTypeName, childTypes, type DataType, type Field, MAX_LENGTH, types } from '../../types/data-type.ts';
import { invariant } from '../../types/errors.ts';
import { nestedFieldId } from '../field-ids.ts';
import { type OrcKind, type OrcType, TYPE_KINDS } from './metadata.ts';

const TEXT: OrcKind[] = ['string', 'varchar', 'char'];

/** What a type is written as, and then what else it can be read from. */
const KINDS: Partial<Record<DataType['kind'], readonly OrcKind[]>> = {
  BOOLEAN: ['boolean'],
  TINYINT: ['byte'],
  SMALLINT: ['short', 'byte'],
  INT: ['int', 'short', 'byte'],
  BIGINT: ['long', 'int', 'short', 'byte'],
  FLOAT: ['float'],
  DOUBLE: ['double'],
  DECIMAL: ['decimal'],
  CHAR: ['char', ...TEXT],
  VARCHAR: TEXT,
  BINARY: ['binary', ...TEXT],
  VARBINARY: ['binary', ...TEXT],
  DATE: ['date'],
  TIME: ['int'],
  TIMESTAMP: ['timestamp', 'instant'],
  TIMESTAMP_LTZ: ['instant', 'timestamp'],
  ARRAY: ['list'],
  MAP: ['map'],
  MULTISET: ['map'],
  ROW: ['struct'],
};

export function orcKindOf(type: DataType): OrcKind {
  const kind = KINDS[type.kind]?.[0];
  invariant(kind, `tables hold no ${type.kind}`);
  return type.kind === 'VARCHAR' && type.length < MAX_LENGTH ? 'varchar' : kind;
}

export function orcTypesOf(fields: readonly Field[]): OrcType[] {
  const listed: OrcType[] = [];
  /** `owner` is the id of the nearest named field, `depth` levels up. */
  const add = (type: DataType, id: number | undefined, owner = id, depth = 0): number => {
    const column = listed.push({}) - 1;
    const kind = orcKindOf(type);
    const nestedId = (i: number): number | undefined => nestedFieldId(owner, depth + 1, kind === 'map' && i === 0);
    listed[column] = {
      kind: TYPE_KINDS.indexOf(kind),
      children:
        type.kind === 'ROW'
          ? type.fields.map((field) => add(field.type, field.id))
          : childTypes(type).map((child, i) => add(child, nestedId(i), owner, depth + 1)),
      ...(type.kind === 'ROW' && { fieldNames: type.fields.map(({ name }) => name) }),
      ...(type.kind === 'DECIMAL' && { precision: type.precision, scale: type.scale }),
      ...('length' in type && (kind === 'char' || kind === 'varchar') && { maxLength: type.length }),
      ...(id !== undefined && { attributes: [{ key: 'paimon.id', value: String(id) }] }),
    };
    return column;
  };
  add(types.row(fields), undefined);
  return listed;
}

/** The column of a file from which a type is read. */
export interface Source {
  readonly column: number;
  readonly kind: OrcKind;
  /** One for each of `childTypes`. A field that the file lacks has none, and reads as NULL. */
  readonly children: readonly (Source | undefined)[];
}

/** Finds each field by its name. */
export function sourcesOf(stored: readonly OrcType[], fields: readonly Field[]): readonly (Source | undefined)[] {
  const find = (column: number, type: DataType, path: string): Source => {
    const { kind: code = 0, children = [], fieldNames = [] } = stored[column] ?? { kind: -1 };
    const kind = TYPE_KINDS[code];
    const wanted = childTypes(type);
    const childCount = type.kind === 'ROW' ? fieldNames.length : wanted.length;
    if (!kind || !KINDS[type.kind]?.includes(kind) || children.length !== childCount) {
      const problem = `holds '${path}' as ${kind ?? 'an unknown type'}, which does not fit ${bareTypeName(type)}`;
      throw new Error(column === 0 ? 'it holds no named columns' : `it ${problem}`);
    }
    if (type.kind !== 'ROW')
      return { column, kind, children: wanted.map((child, i) => find(children[i]!, child, path)) };
    const byName = new Map(fieldNames.map((name, i) => [name, children[i]!]));
    const members = type.fields.map(({ name, type: member }) =>
      byName.has(name) ? find(byName.get(name)!, member, path ? `${path}.${name}` : name) : undefined,
    );
    return { column, kind, children: members };
  };
  return find(0, types.row(fields), '').children;
}

/** The sources and all that lie within them. */
export function flattened(sources: readonly (Source | undefined)[]): Source[] {
  return sources.flatMap((source) => (source ? [source, ...flattened(source.children)] : []));
}
