import type { Failure } from '../api/types.ts';

const BY_KIND: Partial<Record<Failure['kind'], string>> = {
  unsupported: 'Change the job so that it does without that feature, and resume it.',
  forbidden: 'Change the job, or have the operator allow what it needs, and resume it.',
  corrupt: "Run the table's check-up, mend what it finds, and resume the job.",
  internal: "This is a bug in Lochan: please report it, with the server's log. Resuming the job loses nothing.",
};

/** What to do on the server. A message names its own remedy too, but in the terms of the command line. */
export function remedyFor({ kind, message }: Failure, willRetry: boolean): string {
  if (willRetry)
    return 'The job starts again by itself, from its checkpoint. If this lasts, mend what the message names.';
  const reload = /--reload (\S*\w)/.exec(message)?.[1];
  if (reload) return `Do as the message says, and resume the job with ${reload} as the table to reload.`;
  if (message.includes('--fresh'))
    return 'Do as the message says. In place of --fresh, resume the job from the beginning.';
  return BY_KIND[kind] ?? "Mend what the message names, in the job's text or at its source, and resume the job.";
}
