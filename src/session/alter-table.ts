import type { OptionChange, StatementOf, TableChange } from '../sql/parse/ast.ts';
import { alterTable } from '../table/schema/alter.ts';
import { isFlinkColumnOption, type TableDefinition } from '../table/schema/definition.ts';
import {
  addColumn,
  type ColumnEdit,
  dropColumn,
  modifyColumn,
  renameColumn,
  within,
} from '../table/schema/edit-columns.ts';
import { definitionOptions } from '../table/schema/options.ts';
import { openTable } from '../table/table.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { type Options, withoutOptions } from '../types/options.ts';
import { columnOf, completeDefinition, watermarkOf } from './columns.ts';
import { alreadyExists, distributionOptions, requirePlainName } from './create-table.ts';
import { DONE, locate, type Outcome } from './outcome.ts';
import { changePartitions } from './partitions.ts';
import { splitName } from './resolve.ts';
import type { Run } from './run.ts';
import { type FullName, nameText, type Session } from './session.ts';

type DefinitionChange = Exclude<TableChange, { kind: 'rename' | 'addPartitions' | 'dropPartitions' }>;

export async function runAlterTable(
  run: Run,
  { change, ifExists, name: written }: StatementOf<'alterTable'>,
): Promise<Outcome> {
  const { session } = run;
  const name = session.qualify(written);
  const { base, branch, system } = splitName(name);
  const temporary = session.temporaryObjects.get(base);
  const found = temporary ?? (await session.findStored(base));
  if (!found && ifExists) return DONE;
  if (!found) throw await session.missing('table', base);
  if (change.kind === 'addPartitions' || change.kind === 'dropPartitions') {
    await changePartitions(run, name, change);
    return DONE;
  }
  if (found.kind === 'view') throw invalid(`${nameText(name)} is a view; use ALTER VIEW`);
  if (temporary) throw invalid(`${nameText(name)} is temporary and cannot be altered; drop it and create it again`);
  if (system !== undefined || (branch !== undefined && (change.kind === 'rename' || found.kind !== 'paimon'))) {
    throw invalid(`${nameText(name)} cannot be altered in this way; alter ${nameText(base)} itself`);
  }

  if (change.kind === 'rename') {
    await renameTable(session, name, session.qualify(change.to, name));
  } else if (found.kind === 'paimon') {
    const table = await openTable(found.table.context, { ...found.table, branch });
    await alterTable(run.work, table, (definition) => applyChange(run, definition, change));
  } else {
    const catalog = await session.catalogWith(name);
    await catalog.createTable(name, await applyChange(run, found.definition, change), { replace: true });
  }
  return DONE;
}

async function renameTable(session: Session, name: FullName, to: FullName): Promise<void> {
  if (to.catalog !== name.catalog)
    throw invalid('a table cannot move to another catalog; copy it with CREATE TABLE AS');
  requirePlainName(to);
  const catalog = await session.catalogWith(to);
  if (!(await session.findStored(to)) && (await catalog.renameTable(name, to))) return;
  throw (await session.findStored(to)) ? alreadyExists(to) : await session.missing('table', name);
}

export function applyOptionChange(options: Options, change: OptionChange): Options {
  return change.kind === 'set' ? { ...options, ...change.options } : withoutOptions(options, change.keys);
}

async function applyChange(run: Run, definition: TableDefinition, change: DefinitionChange): Promise<TableDefinition> {
  if (change.kind === 'comment') return { ...definition, comment: change.comment };
  if (change.kind !== 'set' && change.kind !== 'reset')
    return completeDefinition(run, await reshape(run, definition, change));
  const keys = change.kind === 'set' ? Object.keys(change.options) : change.keys;
  const fixed = keys.find((key) => key === 'connector' || isFlinkColumnOption(key));
  if (fixed)
    throw invalid(
      `ALTER TABLE cannot set or reset '${fixed}'; alter the column or the watermark itself, or create another table`,
    );
  return { ...definition, options: applyOptionChange(definition.options, change) };
}

/** Undefined for the end. */
function placeOfNewColumn({
  columns,
  partitionKeys,
  options,
}: TableDefinition): 'first' | { after: string } | undefined {
  const first = columns.findIndex(({ name }) => partitionKeys.includes(name));
  if (first < 0 || !definitionOptions.addBeforePartition.read(options)) return undefined;
  return first === 0 ? 'first' : { after: columns[first - 1]!.name };
}

async function reshape(
  run: Run,
  definition: TableDefinition,
  change: Exclude<DefinitionChange, { kind: 'set' | 'reset' | 'comment' }>,
): Promise<TableDefinition> {
  const edited = (parents: readonly string[], edit: ColumnEdit, { columns } = definition): TableDefinition => ({
    ...definition,
    columns: within(parents, edit)(columns),
  });
  switch (change.kind) {
    case 'add':
    case 'modify': {
      let result = definition;
      for (const { parents, column, place } of change.columns) {
        const edit = change.kind === 'add' ? addColumn : modifyColumn;
        try {
          const stated = typeof place === 'object' ? { after: place.after.name } : place;
          const implied = change.kind === 'add' && parents.length === 0 ? placeOfNewColumn(result) : undefined;
          result = edited(parents, edit(await columnOf(run, column), stated ?? implied), result);
        } catch (error) {
          throw locate(error, column.at);
        }
      }
      return withConstraints(result, change);
    }
    case 'renameColumn': {
      const { parts } = change.column;
      const renamed = edited(parts.slice(0, -1), renameColumn(parts.at(-1)!, change.to.name));
      if (parts.length > 1) return renamed;
      requireNoKey(definition.partitionKeys, parts[0]!, 'partition key');
      return {
        ...renamed,
        primaryKey: definition.primaryKey.map((name) => (name === parts[0] ? change.to.name : name)),
      };
    }
    case 'dropColumns':
      return change.columns.reduce((result, { parts }) => {
        if (parts.length === 1) requireNoKey(definition.partitionKeys, parts[0]!, 'partition key');
        if (parts.length === 1) requireNoKey(definition.primaryKey, parts[0]!, 'primary key');
        return edited(parts.slice(0, -1), dropColumn(parts.at(-1)!), result);
      }, definition);
    case 'dropWatermark':
      if (!definition.watermark) throw invalid('the table has no watermark');
      return { ...definition, watermark: undefined };
    case 'dropDistribution':
      throw unsupported('DROP DISTRIBUTION', {
        remedy: 'CALL sys.rescale changes the number of buckets; to have none, copy the rows into a new table',
      });
    default:
      if (definition.primaryKey.length === 0) throw invalid('the table has no primary key');
      if (change.kind === 'dropConstraint' && change.name.name !== constraintNameOf(definition)) {
        throw invalid(`the table's only constraint is '${constraintNameOf(definition)}'`);
      }
      return { ...definition, primaryKey: [], constraintName: undefined };
  }
}

function withConstraints(
  definition: TableDefinition,
  change: TableChange & { kind: 'add' | 'modify' },
): TableDefinition {
  const { kind, primaryKey, watermark, distribution } = change;
  const require = (present: boolean, what: string): void => {
    if (present === (kind === 'modify')) return;
    throw invalid(present ? `the table already has a ${what}; use MODIFY` : `the table has no ${what}; use ADD`);
  };
  if (primaryKey) require(definition.primaryKey.length > 0, 'primary key');
  if (watermark) require(definition.watermark !== undefined, 'watermark');
  return {
    ...definition,
    ...(primaryKey && { primaryKey: primaryKey.columns.map(({ name }) => name), constraintName: primaryKey.name }),
    ...(watermark && { watermark: watermarkOf(watermark) }),
    options: { ...definition.options, ...distributionOptions(distribution) },
  };
}

function requireNoKey(key: readonly string[], column: string, role: string): void {
  if (key.includes(column))
    throw invalid(
      `'${column}' is part of the ${role}, so it must stay as it is; to change that, copy the rows into a new table`,
    );
}

export function constraintNameOf({ constraintName, primaryKey }: TableDefinition): string {
  return constraintName ?? `PK_${primaryKey.join('_')}`;
}
