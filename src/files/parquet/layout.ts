// How Paimon lays a table's fields out in Parquet, applied to what the engine wrote under its own names.

import { type DataType, entryTypes, type Field, isTimestamp, isVariant, types } from '../../types/data-type.ts';
import { invariant } from '../../types/errors.ts';
import { nestedFieldId } from '../field-ids.ts';
import type { WriteRequest } from '../file-format.ts';
import { containsType, convertSql } from './convert-sql.ts';
import type { SchemaNode } from './file-schema.ts';
import { isNanosecond } from './int96.ts';
import { Converted, PAIMON_ROOT, Physical, Repetition, type SchemaElement } from './metadata.ts';
import { METADATA, VALUE } from './variant/layout.ts';

/** A column of scalars, which has one chunk in each row group. */
export interface Leaf {
  readonly type: DataType;
  readonly path: string[];
  /** The position of the top-level field that holds it. */
  readonly field: number;
  /** The position of its chunk among those that the engine wrote. */
  readonly written: number;
  /** How many kinds of level, of repetition and of definition, its pages hold. */
  readonly levelRuns: number;
}

export interface LaidOut extends WriteRequest {
  /** The query's columns with the metadata of variants, one for each field that holds any. */
  readonly twins?: readonly string[];
}

export interface Layout {
  readonly fields: readonly Field[];
  readonly schema: SchemaElement[];
  readonly leaves: readonly Leaf[];
}

const leafCount = ({ children }: SchemaNode): number =>
  children.length === 0 ? 1 : children.reduce((sum, child) => sum + leafCount(child), 0);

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
  const firstLeaves = [0];
  for (const node of written) firstLeaves.push(firstLeaves.at(-1)! + leafCount(node));
  let nextLeaf = 0;
  let nextTwin = fields.length;
  /** From a leaf of the field in hand to the same leaf of its twin. */
  let twinDistance = 0;

  const addLeaf = (type: DataType, chain: readonly SchemaElement[], field: number, position: number): void => {
    const repeats = chain.some((link) => link.repetition === Repetition.repeated);
    const canBeAbsent = chain.some((link) => link.repetition !== Repetition.required);
    const path = chain.map((link) => link.name);
    leaves.push({ type, path, field, written: position, levelRuns: Number(repeats) + Number(canBeAbsent) });
  };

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
    if (type.kind === 'VARIANT') {
      const group = { name: field.name, fieldId: field.id, repetition: element.repetition, childCount: 2 };
      schema.push(group);
      for (const [fieldId, name] of [VALUE, METADATA].entries()) {
        schema.push({ name, fieldId, type: Physical.bytes, repetition: Repetition.required });
        addLeaf(types.bytes, [...above, group, schema.at(-1)!], top, nextLeaf + (name === VALUE ? 0 : twinDistance));
      }
      nextLeaf++;
      return;
    }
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
      addLeaf(type, chain, top, nextLeaf++);
    }
  };

  for (const [i, field] of fields.entries()) {
    if (containsType(field.type, isVariant)) twinDistance = firstLeaves[nextTwin++]! - firstLeaves[i]!;
    visit(written[i]!, field, [], i);
  }
  return { fields, schema, leaves };
}
