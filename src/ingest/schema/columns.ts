// What becomes of a sink's columns when those of a table that feeds it change.
import { defaultOf } from '../../expr/default-value.ts';
import { type Column, physical } from '../../table/schema/definition.ts';
import { addColumn, dropColumn, type Place } from '../../table/schema/edit-columns.ts';
import { inheritIds } from '../../table/schema/field-ids.ts';
import { backquote, bareTypeName, type Field, isText, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Feed } from '../ledger.ts';
import type { Draft } from './draft.ts';
import { alterStatement } from './existing.ts';
import { holdsType, isSameFamily, isSameType, mergedType } from './types.ts';
import type { Verdicts } from './verdicts.ts';

/** A column before and after a change. One side is absent if the column was added or dropped. */
export interface ColumnChange {
  readonly before: Field | undefined;
  readonly after: Field | undefined;
}

export class ColumnEditor {
  /** The sink mirrors its source, as opposed to only ever growing. */
  private readonly mirrors: boolean;

  constructor(
    private readonly draft: Draft,
    private readonly feed: Feed,
    /** Other tables feed the sink too. */
    private readonly shared: boolean,
    private readonly verdicts: Verdicts,
  ) {
    this.mirrors = !shared && /EVOLVE/.test(verdicts.policy.behavior);
  }

  /** The columns that remain come in their new order. */
  async apply(changes: readonly ColumnChange[]): Promise<void> {
    const remaining = changes.flatMap(({ after }) => after?.name ?? []);
    for (const { before, after } of changes) if (!after) await this.drop(before!, remaining);
    const renames = changes.filter(({ before, after }) => before && after && before.name !== after.name);
    const renamed = await this.rename(new Map(renames.map(({ before, after }) => [before!.name, after!])), remaining);
    let place: Place = 'first';
    for (const { before, after } of changes) {
      if (!after) continue;
      if (!before) await this.receiveLate(after, this.mirrors ? place : undefined);
      else if (before.name === after.name || renamed.has(before.name)) await this.modify(before, after);
      if (this.draft.field(this.sinkName(after.name))) place = { after: this.sinkName(after.name) };
    }
  }

  /** Makes room for the columns of a table that joins the sink, or is copied anew. */
  async merge(fields: readonly Field[]): Promise<void> {
    for (const field of fields) await this.receive(field, undefined);
    for (const { name, type } of this.draft.fields) {
      const isFed = fields.some((field) => this.sinkName(field.name) === name);
      if (!isFed && !type.nullable && this.verdicts.allows('alter.column.type', `has no column '${name}'`))
        await this.relax(name);
    }
  }

  /** Puts the columns in this order, among the places that they hold. */
  async reorder(names: readonly string[]): Promise<void> {
    if (!this.mirrors || !this.verdicts.policy.included.has('alter.column.type')) return;
    await this.draft.tryEdit((columns) => {
      const moved = names.flatMap((name) => columns.find((column) => column.name === name) ?? []);
      const queue = [...moved];
      return columns.map((column) => (moved.includes(column) ? queue.shift()! : column));
    });
  }

  private sinkName(name: string): string {
    return Object.entries(this.feed.aliases ?? {}).find(([, source]) => source === name)?.[0] ?? name;
  }

  private alias(sinkName: string, sourceName: string): void {
    const { [sinkName]: _, ...others } = this.feed.aliases ?? {};
    const aliases = sinkName === sourceName ? others : { ...others, [sinkName]: sourceName };
    this.feed.aliases = Object.keys(aliases).length > 0 ? aliases : undefined;
  }

  private async drop(dropped: Field, remaining: readonly string[]): Promise<void> {
    const { draft, verdicts } = this;
    const what = `dropped column '${dropped.name}'`;
    const name = this.sinkName(dropped.name);
    this.alias(name, name);
    if (!draft.field(name)) return;
    if (verdicts.allows('drop.column', what)) {
      const refusal = this.mirrors ? await draft.tryEdit(dropColumn(name)) : undefined;
      if (this.mirrors && !refusal) return verdicts.applied(what);
      if (refusal) verdicts.failed(what, refusal);
      verdicts.altered(what, `${draft.label} keeps it${remaining.includes(name) ? '' : ', with NULL in later rows'}`);
    }
    if (verdicts.policy.behavior !== 'IGNORE' && !remaining.includes(name)) await this.relax(name);
  }

  /** Gives the old names of the columns that the sink's still follow. */
  private async rename(all: ReadonlyMap<string, Field>, remaining: readonly string[]): Promise<Set<string>> {
    const { draft, verdicts } = this;
    const describe = (name: string): string => `renamed column '${name}' to '${all.get(name)!.name}'`;
    // MySQL respells a column whenever a statement names it in other letters, and means the same column.
    const isRespelt = (name: string): boolean => name.toLowerCase() === all.get(name)!.name.toLowerCase();
    const stored = new Map([...all.keys()].map((name) => [name, this.sinkName(name)]));
    const isKey = (name: string): boolean => draft.isKey(stored.get(name)!);
    const allowed = [...all.keys()].filter(
      (name) => !isRespelt(name) && verdicts.allows('rename.column', describe(name)),
    );
    const followed = new Set([...all.keys()].filter((name) => isRespelt(name) || isKey(name)));

    for (const name of followed) {
      if (this.mirrors && allowed.includes(name)) verdicts.failed(describe(name), 'a key column keeps its name');
      this.alias(stored.get(name)!, all.get(name)!.name);
      verdicts.altered(describe(name), `it goes on filling '${stored.get(name)}' in ${draft.label}`);
    }
    const plain = allowed.filter((name) => !isKey(name) && draft.field(stored.get(name)!));
    if (this.mirrors && plain.length > 0) {
      // All at once, as two columns may have swapped their names.
      const names = new Map(plain.map((name) => [stored.get(name)!, all.get(name)!.name]));
      const refusal = await draft.tryEdit((columns) =>
        columns.map((column) => ({ ...column, name: names.get(column.name) ?? column.name })),
      );
      if (!refusal) this.feed.lateColumns &&= this.feed.lateColumns.map((name) => names.get(name) ?? name);
      for (const name of plain) {
        if (refusal) verdicts.failed(describe(name), refusal);
        else verdicts.applied(describe(name));
        if (!refusal) followed.add(name);
      }
    }
    for (const [name, field] of all) {
      if (!isRespelt(name) && !isKey(name)) this.alias(stored.get(name)!, stored.get(name)!);
      if (allowed.includes(name) && !(this.mirrors && followed.has(name)))
        await this.receiveLate(field, undefined, describe(name));
      if (followed.has(name) || remaining.includes(name) || verdicts.policy.behavior === 'IGNORE') continue;
      await this.relax(stored.get(name)!);
      if (allowed.includes(name))
        verdicts.altered(describe(name), `${draft.label} keeps the old column, with NULL in later rows`);
    }
    return followed;
  }

  private receiveLate(field: Field, place: Place, cause?: string): Promise<void> {
    this.feed.lateColumns = [...new Set(this.feed.lateColumns).add(field.name)];
    return this.receive(field, place, cause);
  }

  /** Adds the column, or widens the one of its name. `cause` is the change that has been allowed already, if any. */
  private async receive(field: Field, place: Place, cause?: string): Promise<void> {
    const { draft, verdicts } = this;
    const stored = draft.field(cause ? field.name : this.sinkName(field.name));
    if (stored) return this.retype(stored, field, false);
    const what = cause ?? `added column '${field.name}'`;
    if (!cause && !verdicts.allows('add.column', what)) return;
    const added = physical(withValidDefault({ ...field, type: withNullable(field.type, true) }));
    const refusal = await draft.tryEdit(addColumn(added, place));
    if (refusal) throw invalid(`${verdicts.subject} ${what}, which ${draft.label} cannot take: ${refusal}`);
    if (!cause) verdicts.applied(what);
  }

  private async modify(before: Field, after: Field): Promise<void> {
    const { draft, verdicts } = this;
    const stored = draft.field(this.sinkName(after.name));
    if (!stored) return;
    const retyped = !isSameType(before.type, after.type);
    if (retyped || (after.type.nullable && !before.type.nullable))
      await this.retype(stored, after, retyped && !this.shared);
    if (before.type.nullable && !after.type.nullable && stored.type.nullable) {
      const what = `made column '${after.name}' NOT NULL`;
      if (verdicts.allows('alter.column.type', what)) verdicts.altered(what, `it stays nullable in ${draft.label}`);
    }
    const { description } = after;
    if (description === before.description || description === undefined) return;
    if (verdicts.allows('alter.column.type', `changed the comment of column '${after.name}'`)) {
      await this.change(stored.name, (field) => ({ ...field, description }));
    }
  }

  /** With `exactly` the column takes the new type if it can, and otherwise it only makes room for it. */
  private async retype(stored: Field, { name, type }: Field, exactly: boolean): Promise<void> {
    const { draft, verdicts } = this;
    const { onlyWidens } = verdicts.policy;
    const relaxes = type.nullable && !stored.type.nullable && !draft.definition!.primaryKey.includes(stored.name);
    if (relaxes && verdicts.allows('alter.column.type', `made column '${name}' nullable`))
      await this.relax(stored.name);
    const holds = holdsType(stored.type, type);
    if (isSameType(stored.type, type) || (holds && !exactly)) return;
    const what = `changed column '${name}' to ${bareTypeName(type)}`;
    if (!verdicts.allows('alter.column.type', what)) return;
    const merged = mergedType(stored.type, type);
    if (onlyWidens && !holds && !(isSameFamily(stored.type, type) && isSameFamily(merged, type))) {
      const mend = alterStatement({ name: draft.label }, `MODIFY ${backquote(stored.name)} ${bareTypeName(merged)}`);
      const problem = `${bareTypeName(stored.type)} in ${draft.label} can widen only within its own family of types`;
      throw invalid(`${verdicts.subject} ${what}, but ${problem}; run ${mend}, and start the job again`);
    }
    // Stored text would be padded to the length of a CHAR, and a time has no short form as text.
    const own = isText(type) ? [types.varchar(type.length), types.string] : [type];
    const frozen = draft.isKey(stored.name) && !(verdicts.isFounding && !draft.table);
    const lastResort = exactly && !isSameFamily(merged, type) ? [] : [merged];
    for (const candidate of frozen ? [] : [...(exactly && !onlyWidens ? own : []), ...lastResort]) {
      if (isSameType(candidate, stored.type)) break;
      if (!(await draft.couldHold(stored, candidate))) continue;
      const changed = (field: Field): Field =>
        withValidDefault({ ...field, type: withNullable(inheritIds(candidate, field.type), field.type.nullable) });
      if (await this.change(stored.name, changed)) continue;
      return isSameType(candidate, type)
        ? verdicts.applied(what)
        : verdicts.altered(what, `it is ${bareTypeName(candidate)} in ${draft.label}`);
    }
    const limit = holds ? '' : ', and the job stops at a value that does not fit';
    verdicts.altered(
      what,
      `${frozen ? 'as a key ' : ''}it stays ${bareTypeName(stored.type)} in ${draft.label}${limit}`,
    );
  }

  private async relax(name: string): Promise<void> {
    if (this.draft.field(name)?.type.nullable !== false || this.draft.definition!.primaryKey.includes(name)) return;
    await this.change(name, (field) => ({ ...field, type: withNullable(field.type, true) }));
  }

  private change(name: string, edit: (field: Field) => Field): Promise<string | undefined> {
    const edited = (column: Column): Column =>
      column.kind === 'physical' && column.name === name ? physical(edit(column)) : column;
    return this.draft.tryEdit((columns) => columns.map(edited));
  }
}

/** A table can store only a constant of the column's type, and not a default such as CURRENT_TIMESTAMP. */
function withValidDefault(field: Field): Field {
  try {
    defaultOf(field, { timeZone: 'UTC' });
    return field;
  } catch {
    const { defaultValue: _, ...rest } = field;
    return rest;
  }
}
