import { useMutation } from '@tanstack/react-query';
import { Play, RotateCcw, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { refreshAll } from '../api/queries.ts';
import type { JobDetails, JobSummary, StartRequest } from '../api/types.ts';
import { go, href } from '../app/address.ts';
import { Button } from '../ui/button.tsx';
import { Confirmed, DeleteButton, Dialog } from '../ui/dialog.tsx';
import { Failure } from '../ui/notices.tsx';
import { isAtRest } from './job-state.tsx';
import { consequencesOf } from './new-start.tsx';
import { MoveJob } from './place.tsx';

const resume = (name: string, body: StartRequest): Promise<unknown> =>
  call('POST /api/jobs/:name/resume', { path: { name }, body }).finally(refreshAll);

export function StopOrResume({ job }: { readonly job: JobSummary }): ReactNode {
  const { name, kind, state } = job;
  const resting = isAtRest(job);
  const change = useMutation({
    mutationFn: () =>
      resting ? resume(name, {}) : call('POST /api/jobs/:name/stop', { path: { name } }).finally(refreshAll),
  });
  return (
    <>
      {!(resting && kind === 'statement') && (
        <Button
          icon={resting ? Play : Square}
          busy={change.isPending || state === 'stopping'}
          onClick={() => change.mutate()}
        >
          {resting ? 'Resume' : 'Stop'}
        </Button>
      )}
      {change.error && (
        <Dialog title={name} onClose={change.reset}>
          <Failure error={change.error} />
          <Button onClick={change.reset}>Close</Button>
        </Dialog>
      )}
    </>
  );
}

export function JobActions({ job }: { readonly job: JobDetails }): ReactNode {
  const { name, kind } = job;
  const [forget, setForget] = useState(false);
  const [reload, setReload] = useState('');
  const tables = reload
    .split(',')
    .map((table) => table.trim())
    .filter(Boolean);
  const start = tables.length > 0 ? { reload: tables } : { fresh: true };
  const remove = async (): Promise<void> => {
    await call('DELETE /api/jobs/:name', { path: { name }, query: { forget } });
    go(href(['jobs']));
    refreshAll();
  };
  if (kind === 'statement') return <StopOrResume job={job} />;
  return (
    <>
      <StopOrResume job={job} />
      {isAtRest(job) && <MoveJob job={job} />}
      {isAtRest(job) && (
        <Confirmed
          action="Start afresh"
          icon={RotateCcw}
          question={`Start ${name} afresh?`}
          perform={() => resume(name, start)}
        >
          <p>{consequencesOf(start)}</p>
          <label className="field">
            <span>Only these source tables</span>
            <input
              placeholder="shop.orders, crm.users"
              value={reload}
              onChange={({ target }) => setReload(target.value)}
            />
            <small>For a pipeline, CTAS or CDAS. Leave it empty to start the whole job afresh.</small>
          </label>
        </Confirmed>
      )}
      <DeleteButton what={`the job ${name}`} perform={remove}>
        <p>It is stopped, and its definition is deleted. Its tables stay.</p>
        <label className="row">
          <input type="checkbox" checked={forget} onChange={({ target }) => setForget(target.checked)} />
          Also forget its checkpoint, so that it can never resume
        </label>
      </DeleteButton>
    </>
  );
}
