import { invalid } from '../../types/errors.ts';

/** What mysqldump, mariadb-dump, phpMyAdmin and pg_dump write at the top. */
const HEADING = /^(?:\/\*M?!.*\s+|--\s+)?-- (MySQL|MariaDB|phpMyAdmin|PostgreSQL) (?:SQL |database )?dump\b/i;

/** A dump would drop its tables and then fail to create them, and its backslashes mean nothing in Flink's SQL. */
export function refuseDump(name: string, text: string): void {
  const maker = HEADING.exec(text)?.[1];
  if (!maker) return;
  throw invalid(
    `${name} is a dump from ${maker}, whose SQL is not Flink's; copy the database with a pipeline if it is MySQL's, or export each table as CSV and load that. If you have rewritten the file, remove its heading`,
  );
}
