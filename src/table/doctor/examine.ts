import type { Work } from '../../engine/work.ts';
import { pinSnapshot } from '../history/pins.ts';
import { liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import { openTable, type Table } from '../table.ts';
import { examineBuckets, examineIndexes } from './buckets.ts';
import { examineDataFiles } from './data-files.ts';
import { type Finding, Patient } from './finding.ts';
import { examineGlobalIndexes } from './global-indexes.ts';
import { examineLayout, examineLeftovers, examineOptions } from './health.ts';
import { examineHistory } from './history.ts';

/** Reads the whole table and changes nothing. `path` is its catalog, database and name. Errors come first. */
export async function examine(work: Work, opened: Table, path: readonly [string, string, string]): Promise<Finding[]> {
  requireSupport(opened, 'read');
  // Caches go by the store's identity, and would hide what has happened to the files since they were read.
  const table = await openTable({ ...opened.context, store: Object.create(opened.context.store) }, opened);
  const patient = new Patient(table, path);
  work.step(`examining ${table.name}`);
  const { findings, newest } = await examineHistory(patient);
  if (newest) {
    pinSnapshot(work, table, newest);
    const buckets = await liveBuckets(table, newest);
    const data = await examineDataFiles(work, patient, buckets);
    const indexes = await examineIndexes(patient, buckets);
    findings.push(...data.findings, ...indexes, ...examineLayout(patient, buckets, newest.timeMillis));
    findings.push(...(await examineGlobalIndexes(patient, buckets)));
    if (data.isReadable && indexes.length === 0) findings.push(...(await examineBuckets(work, patient, buckets)));
    // While metadata is damaged, nobody can tell which files are orphans.
    if (findings.every(({ severity }) => severity !== 'error'))
      findings.push(...(await examineLeftovers(patient, newest.id)));
  }
  return [...findings, ...examineOptions(patient)].sort((a, b) => a.severity.localeCompare(b.severity));
}
