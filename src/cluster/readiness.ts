// Flink cannot take a job over at every position. One that is fenced off at such a position runs on here to the next.
import type { Work } from '../engine/work.ts';
import type { Flow, JobDefinition, JobHost } from '../jobs/flow.ts';
import type { Departure } from '../jobs/hand-over.ts';
import { startJob } from '../jobs/job.ts';
import type { JobOptions } from '../jobs/status.ts';
import { LochanError } from '../types/errors.ts';

/** A refusal to move that further steps would lift. */
export class NotYet extends LochanError {
  /** It is worth waiting for. */
  readonly isBrief: boolean;

  constructor(message: string, { isBrief = false } = {}) {
    super('conflict', message);
    this.isBrief = isBrief;
  }
}

/** Fences a running copy off, and leaves the job stopped where it can move, unless `signal` ends the wait. */
export async function stopWhereReady(
  host: JobHost,
  definition: JobDefinition,
  { signal, onNotice }: Pick<JobOptions, 'signal' | 'onNotice'>,
): Promise<void> {
  const obstacleAt = (work: Work, { id, position }: Departure): Promise<NotYet | undefined> =>
    definition.onCluster!(work, { id, position }).then(
      () => undefined,
      (error) => (error instanceof NotYet ? error : Promise.reject(error)),
    );
  let obstacle: NotYet | undefined;
  const fencing = startJob(
    host,
    definition,
    { signal },
    {
      async run({ job, checkpoint }) {
        obstacle = await obstacleAt(job.lifetime, checkpoint);
        return 'stopped';
      },
    },
  );
  await fencing.done;
  if (!obstacle) return;
  onNotice?.({ level: 'info', message: `${obstacle.message}; '${definition.name}' runs on here until it can` });
  const start: JobDefinition['start'] = async (job, saved): Promise<Flow> => {
    const flow = await definition.start(job, saved);
    return {
      wait: (until) => flow.wait(until),
      committed: async () => flow.committed?.(),
      async read(work) {
        const step = await flow.read(work);
        return { ...step, ended: step.ended || !(await obstacleAt(work, { id: job.id, position: step.position })) };
      },
    };
  };
  await startJob(host, { ...definition, start }, { signal, onNotice }).done;
}
