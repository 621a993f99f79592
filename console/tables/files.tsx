import { Layers } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../api/queries.ts';
import type { BucketLayout, FileTotals, TableFiles } from '../api/types.ts';
import { plural, size, whole } from '../ui/format.ts';
import { usePaged } from '../ui/listing.tsx';
import { Empty, Loaded } from '../ui/notices.tsx';
import { Choice, Figures } from '../ui/sections.tsx';
import { StatePicker } from './state-picker.tsx';
import { TABLE, type TableView } from './table-view.ts';

const MEASURES: Record<keyof FileTotals, string> = { bytes: 'Size', files: 'Files', records: 'Records' };
/** A level with more files is drawn as one block. */
const MOST_BLOCKS = 60;

const sum = ({ levels }: BucketLayout, measure: keyof FileTotals): number =>
  levels.reduce((total, level) => total + level[measure], 0);
const colourOf = (level: number): string => `var(--level-${Math.min(level, 5)})`;
const bucketName = (bucket: number): string => (bucket < 0 ? 'postponed' : `bucket ${bucket}`);

export function Files({ view }: { readonly view: TableView }): ReactNode {
  const files = useApi(`${TABLE}/files`, { path: view.path, query: view.state });
  const [measure, setMeasure] = useState<keyof FileTotals>('bytes');
  const totals = files.data?.totals;
  return (
    <>
      <Figures
        figures={{
          Size: totals && size(totals.bytes),
          Files: totals && whole(totals.files),
          'Stored records': totals && whole(totals.records),
          Partitions: totals && whole(totals.partitions),
          Buckets: totals && whole(totals.buckets),
        }}
      />
      <div className="panel">
        <div className="toolbar">
          <StatePicker view={view} tab="files" />
          <span className="push" />
          <Choice label="Length of the bars" choices={MEASURES} value={measure} onChange={setMeasure} />
        </div>
        <Loaded query={files}>{(layout) => <Picture layout={layout} measure={measure} />}</Loaded>
      </div>
    </>
  );
}

/** A bar for each bucket, with a colour for each level and a block for each file. */
function Picture({
  layout: { buckets, totals },
  measure,
}: {
  readonly layout: TableFiles;
  readonly measure: keyof FileTotals;
}): ReactNode {
  const [shown, more] = usePaged(buckets, 200);
  if (buckets.length === 0) return <Empty icon={Layers} title="No data files" />;
  const longest = Math.max(1, ...buckets.map((bucket) => sum(bucket, measure)));
  const used = [...new Set(buckets.flatMap(({ levels }) => levels.map(({ level }) => level)))].sort((a, b) => a - b);
  return (
    <figure className="file-picture" aria-label="Files by partition, bucket and level">
      <figcaption className="row wrap muted">
        {used.map((level) => (
          <span key={level} className="row">
            <i style={{ background: colourOf(level) }} />
            Level {level}
          </span>
        ))}
        <span className="push">
          {buckets.length < totals.buckets && `The ${whole(buckets.length)} buckets with the most files. `}A block for
          each file, at its level's average size.
        </span>
      </figcaption>
      {shown.map((bucket, place) => {
        const { partition, levels } = bucket;
        const first = partition !== shown[place - 1]?.partition;
        return (
          <div key={`${partition} ${bucket.bucket}`} className={first ? 'bucket first' : 'bucket'}>
            <code className="clip" title={partition}>
              {first && partition}
            </code>
            <span className="muted">{bucketName(bucket.bucket)}</span>
            <div className="levels">
              {levels.toReversed().map((level) => (
                <i
                  key={level.level}
                  title={`Level ${level.level}: ${plural(level.files, 'file')}, ${size(level.bytes)}, ${plural(level.records, 'record')}`}
                  style={{
                    width: `${(level[measure] / longest) * 100}%`,
                    minWidth: level.files > MOST_BLOCKS ? 4 : level.files * 4,
                    backgroundColor: colourOf(level.level),
                    backgroundSize: `${level.files > MOST_BLOCKS ? 100 : 100 / level.files}%`,
                  }}
                />
              ))}
            </div>
            <span>{plural(sum(bucket, 'files'), 'file')}</span>
            <span>{measure === 'records' ? whole(sum(bucket, measure)) : size(sum(bucket, 'bytes'))}</span>
          </div>
        );
      })}
      {more}
    </figure>
  );
}
