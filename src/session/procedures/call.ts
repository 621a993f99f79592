import type { Table } from '../../table/table.ts';
import { bareTypeName, type DataType } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { Outcome } from '../outcome.ts';
import { branchProcedures } from './branches.ts';
import { cleanUpProcedures } from './clean-up.ts';
import { compactionProcedures } from './compaction.ts';
import { consumerProcedures } from './consumers.ts';
import { mergeInto } from './merge-into.ts';
import type { Parameter } from './parameters.ts';
import type { Procedure, ProcedureContext } from './procedure.ts';
import { rollbackProcedures } from './rollback.ts';
import { tableProcedures } from './tables.ts';
import { tagProcedures } from './tags.ts';
import { vectorProcedures } from './vectors.ts';

/** Those of the database `sys`, by name. */
export const PROCEDURES: readonly Procedure[] = [
  ...branchProcedures,
  ...cleanUpProcedures,
  ...compactionProcedures,
  ...consumerProcedures,
  mergeInto,
  ...rollbackProcedures,
  ...tableProcedures,
  ...tagProcedures,
  ...vectorProcedures,
].sort((left, right) => (left.name < right.name ? -1 : 1));

/** Paimon's other procedures. */
const MISSING = `alter_function alter_view_dialect clone copy_files create_function create_privileged_user
  data_evolution_merge_into drop_function drop_privileged_user expire_changelogs full_text_search grant_privilege_to_user
  init_file_based_privilege mark_partition_done materialize_deletion_vectors merge_branch migrate_database
  migrate_iceberg_table migrate_table query_service reassign_row_id remove_unexisting_manifests rename_branch repair
  repair_earliest_snapshot revoke_privilege_from_user rewrite_file_index rollback_to_as_latest`.split(/\s+/);

export interface ProcedureArgument {
  /** Given as `name => value`. */
  readonly name?: string | undefined;
  readonly value: Datum;
  readonly type: DataType;
}

/** A call whose arguments have been read and checked. */
export interface BoundCall {
  targets(): Promise<Table[]>;
  run(): Promise<Outcome>;
}

export async function bindProcedure(
  context: ProcedureContext,
  name: string,
  args: readonly ProcedureArgument[],
): Promise<BoundCall> {
  const procedure = findProcedure(name);
  const given = assign(procedure, args);
  const values: Record<string, unknown> = {};
  for (const [key, parameter] of Object.entries(procedure.parameters)) {
    const subject = `the argument ${key} of sys.${procedure.name}`;
    const read: unknown[] = [];
    for (const argument of given.get(key) ?? []) {
      if (!isLeftOut(parameter, argument)) read.push(await readArgument(parameter, argument, subject, context));
    }
    if (read.length === 0 && parameter.presence !== 'optional')
      throw invalid(`${subject} is missing; ${usage(procedure)}`);
    values[key] = parameter.presence === 'repeated' ? read : read[0];
  }
  return {
    targets: async () => procedure.targets?.(values, context) ?? [],
    run: async () => ({ kind: 'values', fields: procedure.result, rows: await procedure.run(values, context) }),
  };
}

function findProcedure(name: string): Procedure {
  const procedure = PROCEDURES.find((candidate) => candidate.name === name);
  if (procedure) return procedure;
  if (MISSING.includes(name))
    throw unsupported(`the procedure sys.${name}`, { remedy: 'call it through Paimon itself' });
  const names = PROCEDURES.map((candidate) => candidate.name);
  throw invalid(`there is no procedure sys.${name}${didYouMean(name, names) || '; SHOW PROCEDURES IN sys lists them'}`);
}

function usage({ parameters }: Procedure): string {
  const list = Object.entries(parameters).map(([name, { presence }]) => (presence === 'optional' ? `[${name}]` : name));
  return `it takes ${list.join(', ')}`;
}

/** The arguments of each parameter. Positional ones come first. */
function assign(procedure: Procedure, args: readonly ProcedureArgument[]): Map<string, ProcedureArgument[]> {
  const names = Object.keys(procedure.parameters);
  const repeated = names.find((name) => procedure.parameters[name]!.presence === 'repeated');
  const call = `sys.${procedure.name}`;
  const given = new Map<string, ProcedureArgument[]>();
  for (const [i, argument] of args.entries()) {
    const written = argument.name;
    if (written === undefined && args[i - 1]?.name !== undefined) {
      throw invalid(`after a named argument, the other arguments of ${call} need their names too`);
    }
    const name =
      written === undefined
        ? (names[i] ?? repeated)
        : names.find((known) => known.toLowerCase() === written.toLowerCase());
    if (name === undefined) {
      if (written === undefined) throw invalid(`${call} got ${args.length} arguments, but ${usage(procedure)}`);
      throw invalid(`${call} has no parameter '${written}'${didYouMean(written, names) || `; ${usage(procedure)}`}`);
    }
    if (given.has(name) && name !== repeated) throw invalid(`the argument ${name} of ${call} is given twice`);
    given.set(name, [...(given.get(name) ?? []), argument]);
  }
  return given;
}

function isLeftOut({ presence }: Parameter<unknown>, { value }: ProcedureArgument): boolean {
  return value === null || (presence === 'optional' && typeof value === 'string' && value.trim() === '');
}

async function readArgument(
  parameter: Parameter<unknown>,
  { value, type }: ProcedureArgument,
  subject: string,
  context: ProcedureContext,
): Promise<unknown> {
  const read = await parameter.type.read(value!, type, context);
  if (read !== undefined) return read;
  const shown = typeof value === 'string' ? `'${value}'` : `the ${bareTypeName(type)} that it is`;
  throw invalid(`${subject} must be ${parameter.type.expected}, not ${shown}`);
}
