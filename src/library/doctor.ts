import type { WorkOptions } from '../engine/work.ts';
import { resolvePaimon } from '../session/resolve.ts';
import type { FullName, Session } from '../session/session.ts';
import { examine } from '../table/doctor/examine.ts';
import { advice, type Finding, fault } from '../table/doctor/finding.ts';
import { hasKind } from '../types/errors.ts';
import { requireKnownOptions, tableName, WORK_OPTIONS } from './arguments.ts';

export interface Checkup {
  /** As `database.table`. */
  readonly table: string;
  /** Empty if the table is sound and in good shape. */
  readonly findings: readonly Finding[];
}

export async function* doctor(
  session: Session,
  table: string | undefined,
  options: WorkOptions,
): AsyncGenerator<Checkup> {
  requireKnownOptions('doctor', options, WORK_OPTIONS);
  for (const name of table === undefined ? await allTables(session) : [session.qualify(tableName(table))]) {
    const findings = await session.engine
      .withWork(async (work) => {
        const resolved = await resolvePaimon(session, name, 'be examined');
        return examine(work, resolved.table, [name.catalog, name.database, name.name]);
      }, options)
      .catch((error) => {
        // One table that cannot be opened must not hide the others.
        if (hasKind(error, 'corrupt')) return [fault('manifests', error.message)];
        if (hasKind(error, 'unsupported')) return [advice('options', `it cannot be examined: ${error.message}`)];
        throw session.presentError(error);
      });
    yield { table: `${name.database}.${name.name}`, findings };
  }
}

async function allTables(session: Session): Promise<FullName[]> {
  const { catalog } = session.current;
  const opened = await session.catalogs.get(catalog);
  const names: FullName[] = [];
  for (const database of (await opened.databases()).sort()) {
    for (const name of (await opened.tables(database)).sort()) names.push({ catalog, database, name });
  }
  return names;
}
