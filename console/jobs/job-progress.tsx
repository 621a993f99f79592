import type { ReactNode } from 'react';
import type { CopyProgress, JobDetails, JobEvent } from '../api/types.ts';
import { Ago } from '../ui/ago.tsx';
import { moment, whole } from '../ui/format.ts';
import { Listing } from '../ui/listing.tsx';
import { Badge } from '../ui/notices.tsx';
import { Panel } from '../ui/sections.tsx';

const LEVEL_TONES = { info: undefined, warning: 'warn', error: 'bad' } as const;

export function JobTables({ job: { copies, sinks, on } }: { readonly job: JobDetails }): ReactNode {
  return (
    <div className="side-by-side">
      {copies.length > 0 && (
        <Panel title={`First copy: ${whole(copies.filter(({ done }) => done).length)} of ${whole(copies.length)} done`}>
          <Listing
            items={copies.toSorted((a, b) => Number(a.done) - Number(b.done))}
            keyOf={({ table }) => table}
            none=""
            columns={[
              { title: 'Source table', cell: ({ table }) => table },
              { title: 'Progress', cell: copyProgress },
              {
                title: 'Rows',
                numeric: true,
                cell: ({ rows, estimatedRows, done }) =>
                  whole(rows) + (done ? '' : ` of about ${whole(estimatedRows)}`),
              },
            ]}
          />
        </Panel>
      )}
      <Panel title="Tables written">
        <Listing
          items={sinks}
          keyOf={({ table }) => table}
          none={on ? 'A cluster does not tell them apart.' : 'This run has not committed anything.'}
          columns={[
            { title: 'Table', cell: ({ table }) => table },
            { title: 'Rows', numeric: true, cell: ({ rows }) => whole(rows) },
            { title: 'Commits', numeric: true, cell: ({ commits }) => whole(commits) },
            { title: 'Last commit', numeric: true, cell: ({ lastCommitAt }) => <Ago time={lastCommitAt} /> },
          ]}
        />
      </Panel>
    </div>
  );
}

function copyProgress({ rows, estimatedRows, done }: CopyProgress): ReactNode {
  // The estimate may be too low, and a full bar would say that the copy is done.
  return done ? (
    <Badge tone="good">done</Badge>
  ) : (
    <progress value={Math.min(0.99, rows / Math.max(1, estimatedRows))} />
  );
}

export function JobEvents({ events }: { readonly events: readonly JobEvent[] }): ReactNode {
  const changes = events.filter(({ schemaChange }) => schemaChange);
  const others = events.filter(({ schemaChange }) => !schemaChange);
  return (
    <div className="side-by-side job-events">
      <Panel title="Schema changes">
        <Events events={changes} none="No source table has changed its columns." />
      </Panel>
      <Panel title="Events">
        <Events events={others} none="Nothing has happened since the server started." />
      </Panel>
    </div>
  );
}

function Events({ events, none }: { readonly events: readonly JobEvent[]; readonly none: string }): ReactNode {
  return (
    <Listing
      items={[...events.entries()]}
      keyOf={([place]) => events.length - place}
      none={none}
      columns={[
        { title: 'Time', cell: ([, { time }]) => <time className="clip muted">{moment(time)}</time> },
        {
          title: 'Kind',
          cell: ([, { level, schemaChange }]) =>
            schemaChange ? (
              <Badge tone={schemaChange === 'applied' ? 'good' : 'warn'}>{schemaChange}</Badge>
            ) : (
              <Badge tone={LEVEL_TONES[level]}>{level}</Badge>
            ),
        },
        { title: 'Message', cell: ([, { message }]) => message },
      ]}
    />
  );
}
