// How Paimon lays a table's fields out in Parquet, applied to what the engine wrote under its own names.
import { type DataType, entryTypes, type Field, isTimestamp } from '../../types/data-type.ts';
import { invariant } from '../../types/errors.ts';
import { nestedFieldId } from '../field-ids.ts';
import { containsType, convertSql } from './convert-sql.ts';
import type { SchemaNode } from './file-schema.ts';
import { isNanosecond } from './int96.ts';
import { Converted, PAIMON_ROOT, Physical, Repetition, type SchemaElement } from './metadata.ts';

/** A column of scalars, which has one chunk in each row group. */
export interface Leaf {
  readonly type: DataType;
  readonly path: string[];
  /** The position of the top-level field that holds it. */
  readonly field: number;
  /** How many kinds of level, of repetition and of definition, its pages hold. */
  readonly levelRuns: number;
}

export interface Layout {
  readonly fields: readonly Field[];
  readonly schema: SchemaElement[];
  readonly leaves: readonly Leaf[];
}

const isClock = (type: DataType): boolean => type.kind === 'TIME' || isTimestamp(type);

/** The value to hand to the engine's writer: times and timestamps as the plain counts that Paimon stores. */
export function storedSql(sql: string, type: DataType): string {
  if (!containsType(type, isClock)) return sql;
  return convertSql(sql, type, type, { scalar: storedScalar, source: (_, __, position) => position, subject: sql });
}

function storedScalar(sql: string, type: DataType): string {
  if (type.kind === 'TIME') return `epoch_ms(${sql})::INTEGER`;
  if (!isTimestamp(type)) return sql;
  return `epoch_${isNanosecond(type) ? 'ns' : type.precision > 3 ? 'us' : 'ms'}(${sql})`;
}

function annotation(type: DataType): Partial<SchemaElement> {
  if (type.kind === 'TIME') {
    return { converted: Converted.timeMillis, logical: { time: { adjustedToUtc: true, unit: { millis: {} } } } };
  }
  if (type.kind === 'INT' || type.kind === 'BIGINT') return { converted: undefined, logical: undefined };
  if (!isTimestamp(type)) return {};
  if (isNanosecond(type)) return { type: Physical.int96, converted: undefined, logical: undefined };
  const micros = type.precision > 3;
  return {
    converted: micros ? Converted.timestampMicros : Converted.timestampMillis,
    logical: {
      timestamp: { adjustedToUtc: type.kind === 'TIMESTAMP_LTZ', unit: micros ? { micros: {} } : { millis: {} } },
    },
  };
}

/** Gives the written columns the names, ids and annotations of `fields`. Columns past those are left out. */
export function layOut(written: readonly SchemaNode[], fields: readonly Field[]): Layout {
  const schema: SchemaElement[] = [{ name: PAIMON_ROOT, childCount: fields.length }];
  const leaves: Leaf[] = [];

  /** `owner` is the id of the nearest named field, `depth` levels up. */
  const visit = (
    node: SchemaNode,
    field: Field,
    above: readonly SchemaElement[],
    top: number,
    owner = field.id,
    depth = 0,
  ): void => {
    const { type } = field;
    const element = { ...node.element, ...annotation(type), name: field.name, fieldId: field.id };
    const chain = [...above, element];
    schema.push(element);
    if (type.kind === 'ROW') {
      for (const [i, child] of type.fields.entries()) visit(node.children[i]!, child, chain, top);
    } else if (type.kind === 'ARRAY' || type.kind === 'MAP' || type.kind === 'MULTISET') {
      const repeated = node.children[0]!;
      schema.push(repeated.element);
      (type.kind === 'ARRAY' ? [type.element] : entryTypes(type)).forEach((part, i) => {
        const child = repeated.children[i]!;
        const { name } = child.element;
        const id = nestedFieldId(owner, depth + 1, name === 'key');
        visit(
          child,
          { name, type: part, ...(id === undefined ? {} : { id }) },
          [...chain, repeated.element],
          top,
          owner,
          depth + 1,
        );
      });
    } else {
      invariant(node.children.length === 0, `column ${field.name} was written as a scalar`);
      const repeats = chain.some((link) => link.repetition === Repetition.repeated);
      const canBeAbsent = chain.some((link) => link.repetition !== Repetition.required);
      leaves.push({
        type,
        path: chain.map((link) => link.name),
        field: top,
        levelRuns: Number(repeats) + Number(canBeAbsent),
      });
    }
  };

  for (const [i, field] of fields.entries()) visit(written[i]!, field, [], i);
  return { fields, schema, leaves };
}
