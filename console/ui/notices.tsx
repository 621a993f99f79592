import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Problem } from '../api/client.ts';
import type { Asked } from '../api/queries.ts';
import { Spinner } from './button.tsx';

export type Tone = 'good' | 'warn' | 'bad' | 'info';

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, info: Info };

export function Notice({ tone, children }: { readonly tone: Tone; readonly children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error: { message, position } }: { readonly error: Problem }): ReactNode {
  return (
    <Notice tone="bad">
      {position && <b>{`Line ${position.line}, column ${position.column}: `}</b>}
      {message}
    </Notice>
  );
}

export function Badge({
  tone,
  children,
}: {
  readonly tone?: Tone | undefined;
  readonly children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone ?? ''}`}>{children}</span>;
}

interface EmptyProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly children?: ReactNode;
}

export function Empty({ icon: Icon, title, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Waiting({ children = 'Loading…' }: { readonly children?: ReactNode }): ReactNode {
  return (
    <div className="empty" aria-busy="true">
      <Spinner />
      {children}
    </div>
  );
}

interface LoadedProps<T> {
  readonly query: Asked<T>;
  readonly children: (data: T) => ReactNode;
}

/** What a query gave. If a refresh fails, the last answer stays, under the reason. */
export function Loaded<T>({ query, children }: LoadedProps<T>): ReactNode {
  return (
    <>
      {query.error && <Failure error={query.error} />}
      {query.data !== undefined ? children(query.data) : !query.error && <Waiting />}
    </>
  );
}
