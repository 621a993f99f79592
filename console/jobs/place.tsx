import { ArrowRightLeft } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { refreshAll, useApi } from '../api/queries.ts';
import type { JobDetails } from '../api/types.ts';
import { Confirmed } from '../ui/dialog.tsx';

interface PlaceProps {
  /** Empty for the server itself. */
  readonly value: string;
  onChange(to: string): void;
}

const useClusters = (): readonly string[] => useApi('GET /api/info', {}).data?.clusters ?? [];

/** Nothing is shown on a server that may use no cluster. */
export function PlaceChoice({ value, onChange }: PlaceProps): ReactNode {
  const clusters = useClusters();
  if (clusters.length === 0 && !value) return null;
  return (
    <label className="row">
      Run on
      <select value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">This server</option>
        {clusters.map((url) => (
          <option key={url}>{url}</option>
        ))}
      </select>
    </label>
  );
}

export function MoveJob({ job: { name, on } }: { readonly job: JobDetails }): ReactNode {
  const clusters = useClusters();
  const [chosen, setChosen] = useState<string>();
  if (clusters.length === 0 && !on) return null;
  const place = chosen ?? (on ? '' : clusters[0]!);
  const move = (): Promise<unknown> =>
    call('POST /api/jobs/:name/resume', { path: { name }, body: { on: place || null } }).finally(refreshAll);
  return (
    <Confirmed action="Move" icon={ArrowRightLeft} question={`Resume ${name} in another place?`} perform={move}>
      <p>
        It goes on from where it stopped. If its state can neither move nor be rebuilt, it says so and stays as it is.
      </p>
      <PlaceChoice value={place} onChange={setChosen} />
    </Confirmed>
  );
}
