import type { ReactNode } from 'react';
import { REFRESH, useApi, useMayWrite } from '../api/queries.ts';
import type { JobDetails, JobFailure } from '../api/types.ts';
import { href } from '../app/address.ts';
import { Ago } from '../ui/ago.tsx';
import { useNow } from '../ui/clock.ts';
import { moment, span, whole } from '../ui/format.ts';
import { Badge, Loaded, Notice } from '../ui/notices.tsx';
import { Figures, Heading } from '../ui/sections.tsx';
import { JobActions } from './job-actions.tsx';
import { JobCharts } from './job-charts.tsx';
import { JobDefinition } from './job-definition.tsx';
import { JobEvents, JobTables } from './job-progress.tsx';
import { KINDS, lagOf, StateBadge, throughputOf } from './job-state.tsx';

const WARNING_MILLIS = 60_000;

export function JobPage({ name }: { readonly name: string }): ReactNode {
  const query = useApi('GET /api/jobs/:name', { path: { name } }, REFRESH.often);
  const mayWrite = useMayWrite();
  const job = query.data;
  const badges = job && (
    <>
      <StateBadge job={job} />
      {job.state === 'running' && <Badge>{job.caughtUp ? 'caught up' : 'catching up'}</Badge>}
      <Badge>{KINDS[job.kind]}</Badge>
      {job.on && <Badge>on {job.on}</Badge>}
    </>
  );
  return (
    <div className="page">
      <Heading title={name} trail={[['Jobs', href(['jobs'])]]} badges={badges}>
        {job && mayWrite && <JobActions job={job} />}
      </Heading>
      <Loaded query={query}>{(found) => <Details job={found} />}</Loaded>
    </div>
  );
}

function Details({ job }: { readonly job: JobDetails }): ReactNode {
  // The read-only token is not given a job's text.
  const mayWrite = useMayWrite();
  return (
    <>
      {job.lastError && <LastError job={job} error={job.lastError} />}
      <RecentWarning job={job} />
      {job.kind === 'statement' && (
        <Notice tone="info">
          A statement started this job, so it ends with the server. Deploy its SQL to keep it.
        </Notice>
      )}
      <Figures
        figures={{
          Throughput: throughputOf(job),
          Lag: lagOf(job),
          Rows: whole(job.rows),
          Commits: whole(job.commits),
          Restarts: whole(job.restarts),
          Started: job.startedAt && <Ago time={job.startedAt} />,
        }}
      />
      <JobCharts samples={job.samples} />
      <JobTables job={job} />
      <JobEvents events={job.events} />
      {job.kind !== 'statement' && mayWrite && <JobDefinition job={job} language={job.kind} />}
    </>
  );
}

/** A job that runs may still be in trouble, as while it reconnects to its source. */
function RecentWarning({
  job: {
    state,
    events: [event],
  },
}: {
  readonly job: JobDetails;
}): ReactNode {
  const now = useNow(1000);
  const stands =
    state === 'running' && event?.level === 'warning' && !event.schemaChange && now - event.time < WARNING_MILLIS;
  return stands && <Notice tone="warn">{event.message}</Notice>;
}

function LastError({
  job: { state, retryAt },
  error,
}: {
  readonly job: JobDetails;
  readonly error: JobFailure;
}): ReactNode {
  const now = useNow(1000);
  const stands = state === 'failed' || state === 'retrying';
  return (
    <Notice tone={stands ? 'bad' : 'info'}>
      <b>
        {state === 'failed' ? 'It failed' : 'The last error was'} at {moment(error.time)}
        {retryAt !== undefined && `. It tries again in ${span(Math.max(1, Math.ceil((retryAt - now) / 1000)) * 1000)}`}
      </b>
      <p>{error.message}</p>
      {stands && (
        <p className="remedy">
          <b>What to do: </b>
          {error.remedy}
        </p>
      )}
    </Notice>
  );
}
