// Whether the files of global indexes are there. Nothing is lost with one, as it can be built again.
import { quoteString } from '../../types/scalar-text.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { shardsOf } from '../search/shards.ts';
import { type Finding, fault, type Patient } from './finding.ts';

export async function examineGlobalIndexes(patient: Patient, buckets: readonly BucketFiles[]): Promise<Finding[]> {
  const { table } = patient;
  const findings: Finding[] = [];
  for (const field of table.fields) {
    for (const {
      path,
      entry: { file },
    } of shardsOf(table, buckets, field)) {
      const size = (await table.context.store.status(path))?.size;
      if (size === file.size) continue;
      const flaw = size === undefined ? 'is missing' : `has ${size} bytes, not ${file.size}`;
      const drop = patient.call('drop_global_index', {
        index_column: quoteString(field.name),
        index_type: quoteString(file.type),
      });
      findings.push(fault('indexes', `the index file ${path} ${flaw}; drop its index and build it again`, drop));
      break;
    }
  }
  return findings;
}
