// The routes of jobs.
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import type { Access } from '../access.ts';
import type { JobManager, ServerJob } from '../jobs/job-manager.ts';
import type { Router } from './router.ts';
import type { JobDetails } from './types.ts';

/** A job that needs longer for the step under way is answered as `stopping`. */
const STOP_PATIENCE_MILLIS = 10_000;

const source = z.strictObject({
  name: z.string(),
  language: z.enum(['sql', 'yaml']),
  text: z.string(),
  on: z.string().optional(),
});
const start = z.strictObject({ fresh: z.boolean().optional(), reload: z.array(z.string()).optional() });
const deployment = source.extend(start.shape);
const resumption = start.extend({ on: z.string().nullable().optional() });
const edit = start.extend({ text: z.string() });

/** The read-only token gets no text, since a comment in it may hold a password. */
function detailsOf(job: ServerJob, access: Access = 'full'): JobDetails {
  const { summary, text, record } = job;
  return {
    ...summary,
    on: 'saved' in job ? job.saved.on : undefined,
    text: access === 'full' ? text : '',
    ...record.history,
  };
}

export function jobRoutes(router: Router, jobs: JobManager): void {
  const needs = 'full';

  router.on('GET /api/jobs', { needs: 'read-only' }, async () => jobs.all.map(({ summary }) => summary));

  router.on('GET /api/jobs/:name', { needs: 'read-only' }, async ({ params, access }) =>
    detailsOf(jobs.get(params.name), access),
  );

  router.on('POST /api/job-checks', { needs, input: deployment }, async ({ input, signal }) => ({
    plan: (await jobs.check(input, input, signal)).plan,
  }));

  router.on('POST /api/jobs', { needs, input: deployment }, async ({ input, signal, reply }) => {
    const job = await jobs.deploy(input, input, signal);
    reply.code(201);
    return detailsOf(job);
  });

  router.on('PUT /api/jobs/:name', { needs, input: edit }, async ({ params, input, signal }) =>
    detailsOf(await jobs.update(params.name, input.text, input, signal)),
  );

  router.on('POST /api/jobs/:name/stop', { needs }, async ({ params }) => {
    const { job, halted } = await jobs.stop(params.name);
    await Promise.race([halted, setTimeout(STOP_PATIENCE_MILLIS, undefined, { ref: false })]);
    return detailsOf(job);
  });

  router.on('POST /api/jobs/:name/resume', { needs, input: resumption }, async ({ params, input }) =>
    detailsOf(await jobs.resume(params.name, input)),
  );

  router.on(
    'DELETE /api/jobs/:name',
    { needs, input: z.strictObject({ forget: z.stringbool().optional() }) },
    ({ params, input }) => jobs.delete(params.name, input.forget ?? false),
  );
}
