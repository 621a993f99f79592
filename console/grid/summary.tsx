import { type ReactNode, useMemo } from 'react';
import { whole } from '../ui/format.ts';
import { Listing } from '../ui/listing.tsx';
import { type Profile, profileOf } from './profile.ts';
import type { RowSet } from './values.ts';

/** What each column holds, over the rows that the browser has. */
export function Summary({ columns, rows }: RowSet): ReactNode {
  const profile = useMemo(() => {
    const known: Profile[] = [];
    return (column: number): Profile => (known[column] ??= profileOf({ columns, rows }, column));
  }, [columns, rows]);
  const value = (text: string | undefined): ReactNode => <code>{text?.slice(0, 60)}</code>;
  return (
    <Listing
      items={[...columns.keys()]}
      keyOf={(column) => column}
      none="No columns."
      columns={[
        { title: 'Column', cell: (column) => <b>{columns[column]!.name}</b> },
        { title: 'Type', cell: (column) => <code className="muted">{columns[column]!.type}</code> },
        { title: 'Values', cell: (column) => <Bars bars={profile(column).bars} /> },
        { title: 'Distinct', numeric: true, cell: (column) => whole(profile(column).distinct) },
        { title: 'NULL', numeric: true, cell: (column) => whole(profile(column).nulls) },
        { title: 'Least', cell: (column) => value(profile(column).least) },
        { title: 'Greatest', cell: (column) => value(profile(column).greatest) },
      ]}
    />
  );
}

function Bars({ bars }: Pick<Profile, 'bars'>): ReactNode {
  const most = Math.max(...bars.map(([, count]) => count));
  return (
    <div className="bars">
      {[...bars.entries()].map(([place, [label, count]]) => (
        <span
          key={place}
          title={`${label.slice(0, 200)}: ${whole(count)}`}
          style={{ height: `${(count / most) * 100}%` }}
        />
      ))}
    </div>
  );
}
