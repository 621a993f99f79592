// Flink has no MERGE, so Paimon takes that statement's parts as the arguments of a procedure.
import { parseName, parseScript } from '../../sql/parse/parse.ts';
import { backquote } from '../../types/data-type.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import { optional, required, TABLE, tableName, text } from './parameters.ts';
import { type Arguments, type Procedure, type ProcedureContext, procedure } from './procedure.ts';

const parameters = {
  target_table: required(tableName, TABLE.description),
  target_alias: optional(text, 'Another name for the target in the conditions.'),
  source_sqls: optional(text, 'Statements that declare the source. They run in a session of their own.'),
  source_table: required(text, "The source. A short name is looked up in the catalog's default database."),
  merge_condition: required(text, 'As after `ON`.'),
  matched_upsert_condition: optional(text, 'Which matched rows to update; by default all.'),
  matched_upsert_setting: optional(text, "As after `SET`, or `*` for the source's columns in their order."),
  not_matched_insert_condition: optional(text, 'Which new rows to insert; by default all.'),
  not_matched_insert_values: optional(text, 'A value for each column, or `*`.'),
  matched_delete_condition: optional(text, 'Which matched rows to delete; `TRUE` for all.'),
  not_matched_by_source_upsert_condition: optional(text, 'Which rows that the source lacks to update; by default all.'),
  not_matched_by_source_upsert_setting: optional(text, 'As after `SET`.'),
  not_matched_by_source_delete_condition: optional(text, 'Which rows that the source lacks to delete; `TRUE` for all.'),
};

type Parts = Arguments<typeof parameters>;

export const mergeInto: Procedure = procedure({
  name: 'merge_into',
  description: 'Runs a [`MERGE`](../query/sql.md#changing-rows) that is given in parts.',
  parameters,
  async run(parts, context) {
    try {
      await merge(parts, context);
    } catch (cause) {
      // Its position would be one within a text that the caller has never seen.
      throw cause instanceof LochanError
        ? new LochanError(cause.kind, `sys.merge_into: ${cause.message}`, { cause })
        : cause;
    }
  },
});

async function merge(parts: Parts, context: ProcedureContext): Promise<void> {
  const { database, name } = parts.target_table;
  const table = await context.table(database, name);
  const session = context.newSession();
  for (const statement of parseScript(parts.source_sqls ?? '')) await session.execute(statement);
  const sourceName = parseName(parts.source_table).parts.map(backquote);
  const source = sourceName.join('.');
  const values = (await session.columnsOf(source)).map((column) => `${sourceName.at(-1)}.${backquote(column)}`);
  if (
    values.length !== table.fields.length &&
    [parts.matched_upsert_setting, parts.not_matched_insert_values].some(isStar)
  )
    throw invalid(
      `* needs the ${table.fields.length} columns of table ${table.name}, but the source has ${values.length}`,
    );
  const settings = table.fields.flatMap((field, i) =>
    table.primaryKey.includes(i) ? [] : `${backquote(field.name)} = ${values[i]}`,
  );
  const clauses = clausesOf({
    ...parts,
    ...(isStar(parts.matched_upsert_setting) && { matched_upsert_setting: settings.join(', ') }),
    ...(isStar(parts.not_matched_insert_values) && { not_matched_insert_values: values.join(', ') }),
  });
  const target = `${[context.catalog, database, name].map(backquote).join('.')} AS ${backquote(parts.target_alias ?? name)}`;
  const [statement, ...more] = parseScript(
    [`MERGE INTO ${target} USING ${source} ON ${parts.merge_condition}`, ...clauses].join('\n'),
  );
  if (more.length > 0) throw invalid('only source_sqls can hold a semicolon');
  await session.execute(statement!);
}

const isStar = (written: string | undefined): boolean => written?.trim() === '*';

function clausesOf(parts: Parts): string[] {
  const when = (rows: string, condition: string | undefined): string => `WHEN ${rows} AND ${condition ?? 'TRUE'}\nTHEN`;
  const changes = (rows: string, prefix: 'matched' | 'not_matched_by_source'): string[] => {
    const [updated, setting, deleted] = [
      `${prefix}_upsert_condition`,
      `${prefix}_upsert_setting`,
      `${prefix}_delete_condition`,
    ] as const;
    if (parts[updated] && !parts[setting]) throw invalid(`${updated} needs ${setting}`);
    if (parts[setting] && parts[deleted] && !parts[updated])
      throw invalid(`beside ${deleted}, ${updated} is needed too`);
    return [
      ...(parts[setting] ? [`${when(rows, parts[updated])} UPDATE SET ${parts[setting]}`] : []),
      ...(parts[deleted] ? [`${when(rows, parts[deleted])} DELETE`] : []),
    ];
  };
  const { not_matched_insert_condition: inserted, not_matched_insert_values: values } = parts;
  if (inserted && !values) throw invalid('not_matched_insert_condition needs not_matched_insert_values');
  const clauses = [
    ...changes('MATCHED', 'matched'),
    ...changes('NOT MATCHED BY SOURCE', 'not_matched_by_source'),
    ...(values ? [`${when('NOT MATCHED', inserted)} INSERT VALUES (${values}\n)`] : []),
  ];
  if (clauses.length === 0) throw invalid('it has nothing to do; give a setting, values or a condition for deleting');
  return clauses;
}
