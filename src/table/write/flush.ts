import { buffersOf } from '../../files/buffer/row-buffer.ts';
import { sortRows } from '../../files/buffer/sort.ts';
import type { DataFile, ManifestEntry } from '../../format/manifest.ts';
import type { Placement } from '../buckets/placement.ts';
import { compactToTop } from '../compact/key-table.ts';
import { changelogOptions, usesLookup } from '../compact/options.ts';
import { entryOf } from '../log/live-files.ts';
import { BucketWriter } from './bucket-writer.ts';
import { allDone, type Draft } from './draft.ts';
import { mergeRepeats } from './merge-repeats.ts';
import type { Revision } from './revision.ts';

export interface Flushed {
  readonly files: ManifestEntry[];
  readonly changelog: ManifestEntry[];
  readonly rowCount: number;
}

/**
 * Writes the placement's rows to new files, in one pass. Each buffer of rows becomes a sorted run in the buckets of a
 * primary-key table. `headroom` leaves sequence numbers free for writers that commit meanwhile.
 */
export function flush(draft: Draft, placement: Placement, headroom: bigint): Promise<Flushed> {
  const { work, table } = draft;
  const keyed = table.primaryKey.length > 0;
  const producer = keyed ? changelogOptions.producer.read(table.options) : 'none';

  const writeAll = async (data: BucketWriter, log?: BucketWriter): Promise<Flushed> => {
    let [rowCount, sequence] = [0, -1n];
    for await (const { rows, ids } of buffersOf(work, placement.rows, { tagging: placement.router })) {
      rowCount += ids.length;
      await placement.assign(rows, ids);
      const repeats = sortRows(ids, [rows.groups, ...table.trimmedKey.map((position) => rows.columns[position]!)]);
      rows.arrange(ids);
      // A run holds each key once, so one number serves all its records, and compresses to nothing.
      const least = nextSequence(placement.groups.flatMap(({ stored }) => stored)) + headroom;
      sequence = least > sequence ? least : sequence + 1n;
      await log?.write(rows, ids, sequence);
      await data.write(rows, keyed ? await mergeRepeats(work, table, rows, ids, repeats) : ids, sequence);
    }
    const { groups } = placement;
    const destinations = groups.map((place) => ({ place, level: 0, firstSequence: nextSequence(place.stored) }));
    const [files, logs = []] = await allDone([data, ...(log ? [log] : [])].map((writer) => writer.adopt(destinations)));
    const revisions = groups.map((place, group): Revision => {
      const bucket = { ...place, totalBuckets: table.bucketCount, files: [], indexes: [] };
      return { bucket, before: [], after: files![group]!.map((file) => ({ bucket, group, file })) };
    });
    // Level 0 of these tables is still owed a changelog or a lookup, and the rows of an overwrite get neither.
    if (keyed && (usesLookup(table.options) || producer === 'full-compaction')) {
      await compactToTop(
        draft,
        revisions.filter(({ bucket, after }) => after.length > 0 && placement.replaces(bucket.partition)),
      );
    }
    return {
      files: revisions.flatMap(({ bucket, after }) => after.map(({ file }) => entryOf('add', bucket, file))),
      changelog: logs.flatMap((some, group) => some.map((file) => entryOf('add', revisions[group]!.bucket, file))),
      rowCount,
    };
  };

  return BucketWriter.use(draft, 'write', (data) =>
    producer === 'input' && !placement.overwrites
      ? BucketWriter.use(draft, 'changelog', (log) => writeAll(data, log))
      : writeAll(data),
  );
}

function nextSequence(files: readonly DataFile[]): bigint {
  return files.reduce((next, { maxSequence }) => (maxSequence >= next ? maxSequence + 1n : next), 0n);
}
