// Whether each row lies in the bucket where a writer would look for it, and whether the indexes are sound.

import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { decodeDeletionVector } from '../../format/deletion-vector.ts';
import { decodeHashIndex } from '../../format/hash-index.ts';
import { IndexType } from '../../format/manifest.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { types } from '../../types/data-type.ts';
import { HashIndex } from '../buckets/hash-index.ts';
import { byPartition } from '../buckets/placement.ts';
import { Router } from '../buckets/router.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { readIndexFile } from '../scan/deletion-vectors.ts';
import { readRecords } from '../scan/records.ts';
import { scanBuckets } from '../scan/scan.ts';
import { bucketOptions, type Table } from '../table.ts';
import { advice, type Finding, fault, firstOf, type Patient } from './finding.ts';
import { damageIn } from './history.ts';

/** No dynamic bucket has this number. */
const UNINDEXED = 2 ** 15;

export async function examineIndexes(patient: Patient, buckets: readonly BucketFiles[]): Promise<Finding[]> {
  const { table } = patient;
  const hashes: string[] = [];
  const vectors: string[] = [];
  await overlapped(table.context.store, buckets, async (bucket) => {
    const rowCounts = new Map(bucket.files.map(({ name, rowCount }) => [name, rowCount]));
    for (const index of bucket.indexes.filter(({ global }) => !global)) {
      const path = table.paths.indexFile(bucket, index);
      const flaws = index.type === IndexType.hash ? hashes : vectors;
      const damage = await damageIn(async () => {
        const bytes = await readIndexFile(table, path);
        if (index.type === IndexType.hash && decodeHashIndex(bytes, path).length !== index.rowCount) {
          flaws.push(`the hash index ${path} does not hold ${index.rowCount} keys`);
        }
        for (const range of index.vectors ?? []) {
          const last = (await decodeDeletionVector(bytes, range, path)).at(-1) ?? -1;
          if (last >= (rowCounts.get(range.dataFile) ?? Number.POSITIVE_INFINITY)) {
            flaws.push(`the deletion vector in ${path} marks rows that ${range.dataFile} does not have`);
          }
        }
      });
      if (damage) flaws.push(damage);
    }
  });
  return [
    ...(hashes.length > 0 ? [fault('indexes', firstOf(hashes), patient.rewrite)] : []),
    // No statement can tell which rows it had deleted.
    ...(vectors.length > 0 ? [fault('indexes', firstOf(vectors))] : []),
  ];
}

export async function examineBuckets(
  work: Work,
  patient: Patient,
  buckets: readonly BucketFiles[],
): Promise<Finding[]> {
  const { table } = patient;
  const findings: Finding[] = [];
  const resized = buckets.find(
    ({ totalBuckets, files }) => files.length > 0 && totalBuckets > 0 && totalBuckets !== table.bucketCount,
  );
  if (resized) {
    const message = `${table.paths.bucketFolder(resized)} is one of ${resized.totalBuckets} buckets, but 'bucket' is ${table.bucketCount}, so writes there are refused`;
    findings.push(advice('buckets', message, patient.call('rescale')));
  }
  const misplaced: string[] = [];
  for (const ofPartition of byPartition(buckets).values())
    misplaced.push(...(await misplacedIn(work, table, ofPartition)));
  if (misplaced.length > 0) {
    findings.push(
      fault(
        'buckets',
        `${firstOf(misplaced)} holds keys that belong in another bucket, so updates miss them`,
        patient.rewrite,
      ),
    );
  }
  if (table.bucketMode === 'cross-partition') {
    const { sql } = await scanBuckets(work, table, buckets, { columns: table.primaryKey, filter: ALWAYS });
    const [[count]] = (await work.rows(
      `SELECT count(*) FROM (SELECT * FROM (${sql}) GROUP BY ALL HAVING count(*) > 1)`,
      [types.bigint],
    )) as [[bigint]];
    if (count > 0n)
      findings.push(
        fault(
          'buckets',
          `${count} keys have a row in more than one bucket; a rewrite keeps one of each`,
          patient.rewrite,
        ),
      );
  }
  return findings;
}

/** The files of one partition that have a row which a write would send elsewhere. */
async function misplacedIn(work: Work, opened: Table, buckets: readonly BucketFiles[]): Promise<string[]> {
  const files = buckets.flatMap((bucket) => bucket.files.map((file) => ({ bucket, file })));
  const count = files[0]?.bucket.totalBuckets ?? 0;
  const isDynamic = opened.bucketMode === 'dynamic';
  if (files.length === 0 || (!isDynamic && count <= 1)) return [];
  const table = isDynamic ? opened : opened.withOptions({ [bucketOptions.bucket.key]: String(count) });
  const index = isDynamic ? await HashIndex.load(table, buckets[0]!.partition, buckets) : undefined;
  const router = new Router(table, index && (() => ({ assign: (hash) => index.buckets.find(hash) ?? UNINDEXED })));
  const records = await readRecords(work, table, files, [
    ...new Set([...table.partitionKey, ...table.trimmedKey, ...table.bucketKey]),
  ]);
  const routes = await work.rows(`SELECT DISTINCT file, ${router.groupSql(work)} FROM (${records})`, [
    types.int,
    types.int,
  ]);
  const astray = routes.filter(
    ([file, group]) => router.groups[group as number]!.bucket !== files[file as number]!.bucket.bucket,
  );
  return [...new Set(astray.map(([index]) => files[index as number]!))].map(({ bucket, file }) =>
    table.paths.dataFile(bucket, file),
  );
}
