import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client.ts';
import type { StartRequest } from '../api/types.ts';
import { Confirmed } from '../ui/dialog.tsx';
import { Failure } from '../ui/notices.tsx';

export const consequencesOf = ({ reload }: StartRequest): string =>
  reload
    ? `These source tables are copied again, in place of their rows: ${reload.join(', ')}. The others go on where they were.`
    : 'It forgets its checkpoint, and reads its sources from the beginning. What its tables hold stays, so empty append and aggregation tables first.';

interface RefusedTextProps {
  readonly error: Error;
  /** What was asked for, such as "Save". */
  readonly verb: string;
  readonly perform: (start: StartRequest) => Promise<unknown>;
}

/** Why a job's text was refused. If only its checkpoint is in the way, it offers the start that gets past that. */
export function RefusedText({ error, verb, perform }: RefusedTextProps): ReactNode {
  const start = error instanceof ApiError ? error.start : undefined;
  const action = `${verb} and ${start?.reload ? 'copy again' : 'start afresh'}`;
  return (
    <>
      <Failure error={error} />
      {start && (
        <div className="toolbar">
          <Confirmed action={action} icon={RotateCcw} question={`${action}?`} perform={() => perform(start)}>
            <p>{consequencesOf(start)}</p>
          </Confirmed>
        </div>
      )}
    </>
  );
}
