import { Ban, CircleCheck, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { href } from '../app/address.ts';
import { Spinner } from '../ui/button.tsx';
import { useNow } from '../ui/clock.ts';
import { plural, span } from '../ui/format.ts';
import { Listing } from '../ui/listing.tsx';
import { Empty, Failure, Notice } from '../ui/notices.tsx';
import type { Watched } from '../ui/stored.ts';
import { ResultView, type View } from './result-view.tsx';
import type { Run, Step } from './run.ts';

const STATEMENTS = -1;

interface ResultsProps {
  readonly run: Run | undefined;
  readonly view: Watched<View>;
  readonly download: (sql: string) => Promise<void>;
}

/** Shows the result that was picked, or that of the last statement, or else what each statement did. */
export function Results({ run, view, download }: ResultsProps): ReactNode {
  const [picked, setPicked] = useState<number>();
  if (!run) {
    return (
      <Empty icon={SquareTerminal} title="Results appear here">
        <p>In streaming mode a query goes on running, and its rows change as the tables do.</p>
      </Empty>
    );
  }
  const { steps, error, notices, outcome } = run;
  const shown = picked ?? (steps.at(-1)?.result ? steps.length - 1 : STATEMENTS);
  const step = steps[shown];
  const picker = steps.length > 1 && steps.some(({ result }) => result) && (
    <select
      aria-label="Result"
      className="result-picker"
      value={shown}
      onChange={({ target }) => setPicked(Number(target.value))}
    >
      <option value={STATEMENTS}>All {steps.length} statements</option>
      {[...steps.entries()].map(
        ([place, { result, text }]) =>
          result && (
            <option key={place} value={place}>
              {place + 1}: {text.slice(0, 60)}
            </option>
          ),
      )}
    </select>
  );
  return (
    <section className="fill" aria-label="Results">
      {error && <Failure error={error} />}
      {notices.slice(-3).map(({ level, message }) => (
        <Notice key={message} tone={level === 'warning' ? 'warn' : 'info'}>
          {message}
        </Notice>
      ))}
      {step?.result ? (
        <ResultView
          key={shown}
          step={step}
          result={step.result}
          running={outcome === 'running'}
          view={view}
          download={download}
        >
          {picker}
        </ResultView>
      ) : (
        <div className="fill">
          {picker && <div className="toolbar">{picker}</div>}
          {steps.length > 0 && <Statements steps={steps} />}
        </div>
      )}
      <footer className="row status">{outcome === 'running' ? <Progress run={run} /> : <Ending run={run} />}</footer>
    </section>
  );
}

function Statements({ steps }: { readonly steps: readonly Step[] }): ReactNode {
  return (
    <Listing
      items={[...steps.entries()]}
      keyOf={([place]) => place}
      none=""
      columns={[
        { title: 'Statement', cell: ([, { text }]) => <code className="statement">{text.slice(0, 300)}</code> },
        { title: 'Outcome', cell: ([, step]) => outcomeOf(step) },
        { title: 'Time', numeric: true, cell: ([, { end }]) => end && span(end.millis) },
      ]}
    />
  );
}

function outcomeOf({ end, result }: Step): ReactNode {
  if (!end) return 'Not finished';
  if (end.job !== undefined) return <a href={href(['jobs', end.job])}>Started the job {end.job}</a>;
  if (end.rowCount === undefined) return 'Done';
  return result ? plural(end.rowCount, result.live ? 'change' : 'row') : `${plural(end.rowCount, 'row')} written`;
}

function Progress({ run: { startedAt, progress } }: { readonly run: Run }): ReactNode {
  const passed = useNow(200) - startedAt;
  return (
    <>
      <Spinner />
      Running{passed >= 1000 && ` for ${span(passed - (passed % 1000))}`}
      {progress?.step && <span className="clip">· {progress.step}</span>}
      {progress?.fraction !== undefined && <progress value={progress.fraction} />}
    </>
  );
}

function Ending({ run: { outcome, millis, steps } }: { readonly run: Run }): ReactNode {
  const ended = steps.filter(({ end }) => end).length;
  return (
    <>
      {outcome === 'done' ? <CircleCheck /> : <Ban />}
      {outcome === 'done' ? 'Done in' : outcome === 'failed' ? 'Failed after' : 'Cancelled after'} {span(millis)}
      {ended > Number(outcome === 'done') && ` · ${plural(ended, 'statement')} ran`}
    </>
  );
}
