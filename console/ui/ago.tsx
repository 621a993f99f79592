import type { ReactNode } from 'react';
import { useNow } from './clock.ts';
import { moment, span } from './format.ts';

export function Ago({ time }: { readonly time: number }): ReactNode {
  const passed = useNow(5000) - time;
  return <time title={moment(time)}>{passed < 10_000 ? 'just now' : `${span(passed)} ago`}</time>;
}
