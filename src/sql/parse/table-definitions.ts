// CREATE TABLE and ALTER TABLE, from after the word TABLE.
import { withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type {
  ColumnDefinition,
  CreateTable,
  Distribution,
  Identifier,
  LikeOption,
  OptionChange,
  PlacedColumn,
  PrimaryKey,
  StatementBody,
  StoredExpression,
  TableChange,
  Watermark,
} from './ast.ts';
import { partitionSpec } from './changes.ts';
import type { Cursor } from './cursor.ts';
import { dataType } from './data-types.ts';
import { expression } from './expressions.ts';
import { comment, optionList, withClause } from './options.ts';
import { query } from './queries.ts';
import { tableSync } from './sync.ts';

/** What a column list, an ADD or a MODIFY declares. */
interface Elements {
  readonly columns: PlacedColumn[];
  primaryKey: PrimaryKey | undefined;
  watermark: Watermark | undefined;
}

const noElements = (): Elements => ({ columns: [], primaryKey: undefined, watermark: undefined });

export function createTable(cursor: Cursor, mode: CreateTable['mode'], temporary: boolean): StatementBody {
  const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
  const name = cursor.name();
  const elements = noElements();
  if (cursor.sees('(')) cursor.tuple(() => element(cursor, elements, false));
  const definition = {
    comment: comment(cursor),
    distribution: cursor.accept('DISTRIBUTED') ? distribution(cursor) : undefined,
    partitionedBy: cursor.accept('PARTITIONED', 'BY') ? cursor.identifiers() : [],
    options: withClause(cursor),
    like:
      mode === 'create' && cursor.accept('LIKE') ? { table: cursor.name(), options: likeOptions(cursor) } : undefined,
  };
  const table: CreateTable = {
    kind: 'createTable',
    mode,
    name,
    temporary,
    ifNotExists,
    ...elements,
    columns: elements.columns.map(({ column }) => column),
    ...definition,
    query: undefined,
  };
  if (!definition.like && cursor.accept('AS', 'TABLE')) return tableSync(cursor, table, () => addedColumns(cursor));
  if (mode === 'create' && (definition.like || !cursor.sees('AS'))) return table;
  cursor.expect('AS');
  return { ...table, query: query(cursor) };
}

function addedColumns(cursor: Cursor): PlacedColumn[] {
  const { columns, primaryKey, watermark } = changedElements(cursor);
  const stray = primaryKey ?? watermark;
  if (stray)
    throw invalid("ADD COLUMN takes only columns; a key is declared after the table's name", { position: stray.at });
  return columns;
}

/** One element, or several in parentheses. */
function changedElements(cursor: Cursor): Elements {
  const elements = noElements();
  if (cursor.sees('(')) cursor.tuple(() => element(cursor, elements, true));
  else element(cursor, elements, true);
  return elements;
}

function likeOptions(cursor: Cursor): LikeOption[] {
  const options: LikeOption[] = [];
  if (!cursor.accept('(')) return options;
  while (!cursor.accept(')')) {
    options.push({
      strategy: cursor.oneOf('INCLUDING', 'EXCLUDING', 'OVERWRITING'),
      feature: cursor.oneOf(
        'ALL',
        'CONSTRAINTS',
        'DISTRIBUTION',
        'GENERATED',
        'METADATA',
        'OPTIONS',
        'PARTITIONS',
        'WATERMARKS',
      ),
    });
    cursor.accept(',');
  }
  return options;
}

function distribution(cursor: Cursor): Distribution {
  const { at } = cursor;
  cursor.refuse(['BY', 'RANGE'], 'distribution by RANGE', 'distribute BY HASH');
  const columns = cursor.accept('BY', 'HASH') || cursor.accept('BY') ? cursor.identifiers() : [];
  if (columns.length > 0 && !cursor.sees('INTO')) return { at, columns, buckets: undefined };
  cursor.expect('INTO');
  const buckets = Number(cursor.wholeNumber());
  cursor.expect('BUCKETS');
  return { at, columns, buckets };
}

function storedExpression(cursor: Cursor): StoredExpression {
  const from = cursor.index;
  return { expression: expression(cursor), text: cursor.storedText(from) };
}

function element(cursor: Cursor, elements: Elements, altering: boolean): void {
  const { at } = cursor;
  if (cursor.accept('WATERMARK', 'FOR')) {
    if (elements.watermark) throw invalid('a table can have only one watermark', { position: at });
    const column = cursor.identifier();
    cursor.refuse(
      ['.'],
      'a watermark on a nested field',
      'make the field a computed column, and put the watermark on that',
    );
    cursor.expect('AS');
    elements.watermark = { at, column, ...storedExpression(cursor) };
  } else if (!acceptKey(cursor, elements, undefined)) {
    const { parts } = altering ? cursor.name() : { parts: [cursor.identifier().name] };
    const column = columnDefinition(cursor, { name: parts.at(-1)!, at }, elements);
    elements.columns.push({ parents: parts.slice(0, -1), column, place: altering ? place(cursor) : undefined });
  }
}

function place(cursor: Cursor): PlacedColumn['place'] {
  return cursor.accept('FIRST') ? 'first' : cursor.accept('AFTER') ? { after: cursor.identifier() } : undefined;
}

/** A key constraint, of the given column or else with a list of its own. */
function acceptKey(cursor: Cursor, elements: Elements, column: Identifier | undefined): boolean {
  const { at } = cursor;
  const name = cursor.accept('CONSTRAINT') ? cursor.identifier().name : undefined;
  if (cursor.sees('UNIQUE') && (column || cursor.peek(1).key === '(')) {
    throw unsupported('a UNIQUE constraint', {
      position: at,
      remedy: 'leave it out, or declare a PRIMARY KEY … NOT ENFORCED',
    });
  }
  if (name === undefined && !cursor.sees('PRIMARY', 'KEY')) return false;
  cursor.expect('PRIMARY', 'KEY');
  const columns = column ? [column] : cursor.identifiers();
  if (!cursor.accept('NOT', 'ENFORCED')) throw invalid('write NOT ENFORCED after the primary key', { position: at });
  if (elements.primaryKey) throw invalid('a table can have only one primary key', { position: at });
  elements.primaryKey = { at, name, columns };
  return true;
}

function columnDefinition(cursor: Cursor, name: Identifier, elements: Elements): ColumnDefinition {
  if (cursor.accept('AS')) return { kind: 'computed', ...name, ...storedExpression(cursor), comment: comment(cursor) };
  let type = dataType(cursor);
  if (cursor.accept('METADATA')) {
    const key = cursor.accept('FROM') ? cursor.string() : undefined;
    return { kind: 'metadata', ...name, type, key, virtual: cursor.accept('VIRTUAL'), comment: comment(cursor) };
  }
  const defaultValue = cursor.accept('DEFAULT') ? storedExpression(cursor) : undefined;
  if (cursor.accept('NOT', 'NULL')) type = withNullable(type, false);
  acceptKey(cursor, elements, name);
  return { kind: 'physical', ...name, type, defaultValue, comment: comment(cursor) };
}

export function alterTable(cursor: Cursor): StatementBody {
  return {
    kind: 'alterTable',
    ifExists: cursor.accept('IF', 'EXISTS'),
    name: cursor.name(),
    change: tableChange(cursor),
  };
}

export function optionChange(cursor: Cursor, verb: 'SET' | 'RESET'): OptionChange {
  if (verb === 'SET') return { kind: 'set', options: optionList(cursor) };
  return { kind: 'reset', keys: cursor.tuple(() => cursor.string()) };
}

function tableChange(cursor: Cursor): TableChange {
  cursor.refuse(['COMPACT'], 'ALTER TABLE … COMPACT', 'use CALL sys.compact');
  const verb = cursor.oneOf('SET', 'RESET', 'RENAME', 'ADD', 'MODIFY', 'DROP', 'COMMENT');
  switch (verb) {
    case 'SET':
    case 'RESET':
      return optionChange(cursor, verb);
    case 'COMMENT':
      return { kind: 'comment', comment: cursor.string() };
    case 'RENAME': {
      if (cursor.accept('TO')) return { kind: 'rename', to: cursor.name() };
      cursor.accept('COLUMN');
      const column = cursor.name();
      cursor.expect('TO');
      return { kind: 'renameColumn', column, to: { at: cursor.at, name: cursor.name().parts.at(-1)! } };
    }
    case 'DROP':
      return dropChange(cursor);
    default:
      return verb === 'ADD' && (cursor.sees('IF', 'NOT') || cursor.sees('PARTITION'))
        ? addPartitions(cursor)
        : schemaChange(cursor, verb === 'ADD' ? 'add' : 'modify');
  }
}

function addPartitions(cursor: Cursor): TableChange {
  const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
  const partitions = [partitionSpec(cursor)];
  while (cursor.accept(',') || cursor.sees('PARTITION')) partitions.push(partitionSpec(cursor));
  return { kind: 'addPartitions', ifNotExists, partitions };
}

function schemaChange(cursor: Cursor, kind: 'add' | 'modify'): TableChange {
  if (cursor.accept('DISTRIBUTION')) return { kind, ...noElements(), distribution: distribution(cursor) };
  cursor.accept('COLUMN');
  return { kind, ...changedElements(cursor), distribution: undefined };
}

function dropChange(cursor: Cursor): TableChange {
  const ifExists = cursor.accept('IF', 'EXISTS');
  if (ifExists || cursor.sees('PARTITION'))
    return { kind: 'dropPartitions', ifExists, partitions: cursor.list(partitionSpec) };
  if (cursor.accept('PRIMARY', 'KEY')) return { kind: 'dropPrimaryKey' };
  if (cursor.accept('WATERMARK')) return { kind: 'dropWatermark' };
  if (cursor.accept('DISTRIBUTION')) return { kind: 'dropDistribution' };
  if (cursor.accept('CONSTRAINT')) return { kind: 'dropConstraint', name: cursor.identifier() };
  cursor.accept('COLUMN');
  return { kind: 'dropColumns', columns: cursor.sees('(') ? cursor.tuple(() => cursor.name()) : [cursor.name()] };
}
