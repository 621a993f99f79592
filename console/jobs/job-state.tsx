import type { ReactNode } from 'react';
import type { JobState, JobSummary } from '../api/types.ts';
import { span, whole } from '../ui/format.ts';
import { Badge, type Tone } from '../ui/notices.tsx';

const TONES: Partial<Record<JobState, Tone>> = { starting: 'info', running: 'good', retrying: 'warn', failed: 'bad' };

export const KINDS = { sql: 'SQL', yaml: 'pipeline', statement: 'statement' };

export function StateBadge({ job: { state } }: { readonly job: JobSummary }): ReactNode {
  return <Badge tone={TONES[state]}>{state}</Badge>;
}

export const isAtRest = ({ state }: JobSummary): boolean => ['stopped', 'finished', 'failed'].includes(state);

export const throughputOf = ({ state, rowsPerSecond }: JobSummary): string =>
  state === 'running' ? `${whole(rowsPerSecond)} rows/s` : '–';

export const lagOf = ({ state, lagMillis }: JobSummary): string =>
  state === 'running' && lagMillis !== undefined ? span(lagMillis) : '–';
