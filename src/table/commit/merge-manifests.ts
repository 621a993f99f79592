// Merges manifests in tiers of doubling size, so that an entry is rewritten a logarithmic number of times.
import { fileIdentity, type ManifestEntry, type ManifestFile } from '../../format/manifest.ts';
import { entryCount, readManifests } from '../log/manifests.ts';
import { partitionKeyOf } from '../log/partition.ts';
import type { Table } from '../table.ts';
import { entriesPerManifest, type MetadataFiles, manifestOptions } from './metadata-files.ts';

/** Manifests that mean the same as `manifests`; the newest are merged if they are due, or all if `fully`. */
export async function mergeManifests(
  table: Table,
  manifests: readonly ManifestFile[],
  metadata: MetadataFiles,
  fully: boolean,
): Promise<readonly ManifestFile[]> {
  const start = fully ? 0 : firstToMerge(table, manifests);
  if (start === manifests.length) return manifests;
  const entries = netEntries(await readManifests(table, manifests.slice(start)));
  return [...manifests.slice(0, start), ...metadata.addManifests(entries)];
}

function firstToMerge(table: Table, manifests: readonly ManifestFile[]): number {
  const capacity = entriesPerManifest(table);
  const isSmall = (manifest: ManifestFile): boolean => entryCount([manifest]) < capacity / 2;
  const smallCount = manifests.filter(isSmall).length;
  const isCrowded = smallCount >= Math.max(2, manifestOptions.mergeCount.read(table.options));
  // A delete and the add that it cancels are both dead weight.
  const dead = 2 * manifests.reduce((sum, manifest) => sum + manifest.deletedFiles, 0);
  if (dead > entryCount(manifests) / 2 && (isCrowded || dead > capacity)) return 0;
  if (!isCrowded) return manifests.length;

  let [start, taken, smallTaken] = [manifests.length, 0, 0];
  for (; start > 0; start--) {
    const older = manifests[start - 1]!;
    if (smallTaken > smallCount / 2 && (!isSmall(older) || entryCount([older]) > taken)) break;
    taken += entryCount([older]);
    smallTaken += Number(isSmall(older));
  }
  return start;
}

/**
 * Drops the files that were both added and deleted. The rest is grouped by partition, in order of first appearance,
 * which keeps the creation order and narrows each manifest's partition statistics.
 */
function netEntries(entries: readonly ManifestEntry[]): ManifestEntry[] {
  const partitions = new Map<string, Map<string, ManifestEntry>>();
  for (const entry of entries) {
    const key = partitionKeyOf(entry.partition);
    if (!partitions.has(key)) partitions.set(key, new Map());
    const kept = partitions.get(key)!;
    const identity = `${entry.bucket}/${fileIdentity(entry.file)}`;
    // A delete followed by an add, as when a rollback brings a file back, also leaves things as they were.
    if (!kept.delete(identity)) kept.set(identity, entry);
  }
  return [...partitions.values()].flatMap((kept) => [...kept.values()]);
}
