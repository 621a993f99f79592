import { batchOf } from '../engine/relation.ts';
import { compileCondition, compileQuery, evaluateConstants } from '../sql/compile.ts';
import type { Statement, StatementOf } from '../sql/parse/ast.ts';
import { parseExpression, parseQuery } from '../sql/parse/parse.ts';
import { alterTable } from '../table/schema/alter.ts';
import { setDefault } from '../table/schema/edit-columns.ts';
import { invalid } from '../types/errors.ts';
import type { Outcome } from './outcome.ts';
import { type BoundCall, bindProcedure } from './procedures/call.ts';
import type { ProcedureContext } from './procedures/procedure.ts';
import { resolvePaimon, SYSTEM_DATABASE } from './resolve.ts';
import { beginRun, beginScript, type Run } from './run.ts';

type Execute = (run: Run, statement: Statement) => Promise<Outcome>;

/** `execute` serves the procedures that run statements. */
export async function bindCall(run: Run, statement: StatementOf<'call'>, execute: Execute): Promise<BoundCall> {
  const { catalog, database, name } = run.session.qualify(statement.procedure);
  if (database !== SYSTEM_DATABASE) throw invalid(`procedures are in the database sys: write CALL sys.${name}(…)`);
  const context = await procedureContext(run, catalog, execute);
  const constants = await evaluateConstants(
    run.work,
    statement.arguments.map(({ value }) => value),
    run,
  );
  return bindProcedure(
    context,
    name,
    constants.map((constant, i) => ({ ...constant, name: statement.arguments[i]!.name })),
  );
}

async function procedureContext(run: Run, catalogName: string, execute: Execute): Promise<ProcedureContext> {
  const { session, work } = run;
  const catalog = await session.catalogs.get(catalogName);
  if (catalog.type !== 'paimon')
    throw invalid(`catalog '${catalogName}' is no Paimon catalog, so it has no procedures`);
  const table: ProcedureContext['table'] = async (database, name) =>
    (await resolvePaimon(session, { catalog: catalogName, database, name }, 'be given to a procedure')).table;
  return {
    work,
    catalog: catalogName,
    timeZone: run.timeZone,
    table,
    databases: () => catalog.databases(),
    tables: async (database) => (await session.catalogWith({ catalog: catalogName, database })).tables(database),
    async select(fields, rows, condition) {
      const { sql } = await compileCondition(work, parseExpression(condition), fields, run);
      const types = fields.map((field) => field.type);
      const loaded = await work.load(types, [batchOf(rows, fields.length)]);
      return work.rows(`${loaded.sql} WHERE ${sql}`, types);
    },
    async query(query) {
      const compiled = await compileQuery(work, query, run);
      const { sql, types } = await compiled.rows();
      return { fields: compiled.fields, rows: await work.rows(sql, types) };
    },
    newSession() {
      const apart = session.fork();
      apart.continueFrom(session);
      apart.current = { catalog: catalogName, database: catalog.defaultDatabase };
      const next = (): Run => beginRun(apart, work, { ...beginScript(), mode: 'batch' });
      return {
        execute: (statement) => execute(next(), statement),
        columnsOf: async (name) =>
          (await compileQuery(work, parseQuery(`SELECT * FROM ${name}`), next())).fields.map((field) => field.name),
      };
    },
    async setColumnDefault(database, name, column, value) {
      await alterTable(work, await table(database, name), (definition) => ({
        ...definition,
        columns: setDefault(column, value)(definition.columns),
      }));
    },
  };
}
