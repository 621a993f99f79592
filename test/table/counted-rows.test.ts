import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertScript, openLake } from '../support/lake.ts';

test('rows are counted by partition without the data files, less those that are deleted', async () => {
  const { lake, warehouse } = await openLake();
  await assertScript(
    lake,
    `CREATE TABLE t (p STRING, v INT) PARTITIONED BY (p) WITH ('deletion-vectors.enabled' = 'true');
    INSERT INTO t VALUES ('a', 1), ('a', 2), ('b', 3), (CAST(NULL AS STRING), 4);
    INSERT INTO t VALUES ('a', 5), ('b', 6);
    DELETE FROM t WHERE v = 2;`,
  );
  for (const name of readdirSync(warehouse, { recursive: true }))
    if (name.endsWith('.parquet')) rmSync(join(warehouse, name));
  await assertScript(
    lake,
    `SELECT COUNT(*) FROM t;
    --: BIGINT
    --> [5]
    SELECT p, COUNT(*) FROM t WHERE p IS NULL OR p < 'b' GROUP BY p;
    --: STRING, BIGINT
    --> ["a",2]
    --> [null,1]`,
  );
});
