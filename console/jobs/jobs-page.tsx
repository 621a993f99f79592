import { Rocket, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { REFRESH, useApi, useMayWrite } from '../api/queries.ts';
import type { JobState, JobSummary } from '../api/types.ts';
import { href } from '../app/address.ts';
import { Ago } from '../ui/ago.tsx';
import { whole } from '../ui/format.ts';
import { Listing } from '../ui/listing.tsx';
import { Empty, Loaded } from '../ui/notices.tsx';
import { Figures, Heading } from '../ui/sections.tsx';
import { StopOrResume } from './job-actions.tsx';
import { KINDS, lagOf, StateBadge, throughputOf } from './job-state.tsx';

export function JobsPage(): ReactNode {
  const mayWrite = useMayWrite();
  return (
    <div className="page">
      <Heading title="Jobs">
        {mayWrite && (
          <a className="button primary" href={href(['deploy'])}>
            <Rocket />
            Deploy a job
          </a>
        )}
      </Heading>
      <Loaded query={useApi('GET /api/jobs', {}, REFRESH.often)}>
        {(jobs) =>
          jobs.length > 0 ? (
            <Jobs jobs={jobs} mayWrite={mayWrite} />
          ) : (
            <Empty icon={Workflow} title="No jobs yet">
              <p>
                A job keeps tables fresh, from MySQL, Kafka or other tables. It comes back when the server restarts.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

function Jobs({ jobs, mayWrite }: { readonly jobs: readonly JobSummary[]; readonly mayWrite: boolean }): ReactNode {
  const among = (...states: JobState[]): JobSummary[] => jobs.filter(({ state }) => states.includes(state));
  return (
    <>
      <Figures
        figures={{
          Running: among('starting', 'running').length,
          Retrying: among('retrying').length,
          Failed: among('failed').length,
          'Stopped or finished': among('stopping', 'stopped', 'finished').length,
          Throughput: `${whole(among('running').reduce((total, job) => total + job.rowsPerSecond, 0))} rows/s`,
        }}
      />
      <div className="panel">
        <Listing
          items={jobs}
          keyOf={({ name }) => name}
          none=""
          columns={[
            {
              title: 'Name',
              cell: ({ name, state, lastError }) => (
                <>
                  <a href={href(['jobs', name])}>{name}</a>
                  {(state === 'failed' || state === 'retrying') && (
                    <p className="job-error clip">{lastError?.message}</p>
                  )}
                </>
              ),
            },
            { title: 'State', cell: (job) => <StateBadge job={job} /> },
            { title: 'Kind', cell: ({ kind }) => KINDS[kind] },
            { title: 'Throughput', numeric: true, cell: throughputOf },
            { title: 'Lag', numeric: true, cell: lagOf },
            { title: 'Rows', numeric: true, cell: ({ rows }) => whole(rows) },
            { title: 'Started', numeric: true, cell: ({ startedAt }) => startedAt && <Ago time={startedAt} /> },
            { title: '', numeric: true, cell: (job) => mayWrite && <StopOrResume job={job} /> },
          ]}
        />
      </div>
    </>
  );
}
