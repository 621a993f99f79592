// A sink table as it will be after a batch of schema events. Nothing is written until its action is carried out.

import { isDeepStrictEqual } from 'node:util';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { canCast } from '../../expr/cast-rules.ts';
import { canEvolve } from '../../expr/evolve.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { scanTable } from '../../table/scan/scan.ts';
import { nextSchema } from '../../table/schema/alter.ts';
import { newSchema } from '../../table/schema/create.ts';
import { type Column, definitionOf, physicalFields, type TableDefinition } from '../../table/schema/definition.ts';
import { bucketOptions, type Table } from '../../table/table.ts';
import { type DataType, type Field, types } from '../../types/data-type.ts';
import { hasKind } from '../../types/errors.ts';
import { fit } from '../rows/fit.ts';
import { labelOf, type SinkName } from '../sync.ts';
import type { SchemaAction } from './actions.ts';

export class Draft {
  readonly label: string;
  /** Undefined while there is no such table. */
  definition: TableDefinition | undefined;
  truncated = false;
  private dropped = false;

  constructor(
    private readonly work: Work,
    readonly name: SinkName,
    private readonly stored: Table | undefined,
  ) {
    this.label = labelOf(name);
    this.definition = stored && definitionOf(stored.schema);
  }

  /** The stored table, unless it is to go. */
  get table(): Table | undefined {
    return this.dropped ? undefined : this.stored;
  }

  get fields(): Field[] {
    return physicalFields(this.definition!);
  }

  field(name: string): Field | undefined {
    return this.fields.find((field) => field.name === name);
  }

  /** Stored rows are placed by such a column, so it keeps its name and its type. */
  isKey(name: string): boolean {
    const { primaryKey, partitionKeys, options } = this.definition!;
    return [...primaryKey, ...partitionKeys, ...(bucketOptions.bucketKey.read(options) ?? [])].includes(name);
  }

  drop(): void {
    [this.dropped, this.truncated, this.definition] = [true, false, undefined];
  }

  /** Makes the edit if the table allows it, and otherwise says why not. */
  async tryEdit(edit: (columns: readonly Column[]) => readonly Column[]): Promise<string | undefined> {
    try {
      const definition = { ...this.definition!, columns: edit(this.definition!.columns) };
      if (this.table) await nextSchema(this.work, this.table, definition);
      else newSchema(this.label, definition, 0);
      this.definition = definition;
      return undefined;
    } catch (error) {
      if (hasKind(error, 'invalid')) return error.message;
      throw error;
    }
  }

  /** Whether the column's stored values would read rightly as the type. Paimon would wrap or cut those that do not. */
  async couldHold({ id, type: drafted }: Field, type: DataType): Promise<boolean> {
    if (!canCast(drafted, type) || !canEvolve(drafted, type)) return false;
    const { work, table } = this;
    const position = table?.fields.findIndex((field) => field.id === id) ?? -1;
    if (!table || position < 0 || this.truncated) return true;
    const context = { timeZone: 'UTC', now: 0, function: work.function.bind(work) };
    const { fits } = fit(column(0), table.fields[position]!.type, type, context, true);
    if (!fits) return true;
    const { sql } = await scanTable(work, table, { columns: [position], filter: ALWAYS });
    const misfits = `SELECT true FROM (${sql}) WHERE ${column(0)} IS NOT NULL AND (${fits}) IS NOT TRUE LIMIT 1`;
    return (await work.rows(misfits, [types.boolean])).length === 0;
  }

  /** Undefined if the table stays as it is. */
  action(): SchemaAction | undefined {
    const { catalog, database, name } = this.name;
    const [table, { stored, definition }] = [{ catalog, database, name }, this];
    if (!this.table) return stored || definition ? { table, drop: stored && true, create: definition } : undefined;
    if (isDeepStrictEqual(definition, definitionOf(stored!.schema))) return undefined;
    const droppedIds = stored!.fields.flatMap(({ id }) => (this.fields.some((field) => field.id === id) ? [] : id!));
    const changedIds = this.fields.flatMap((field) =>
      stored!.fields.some((old) => isDeepStrictEqual(old, field)) ? [] : (field.id ?? []),
    );
    return { table, alter: { columns: definition!.columns, changedIds, droppedIds, comment: definition!.comment } };
  }
}
