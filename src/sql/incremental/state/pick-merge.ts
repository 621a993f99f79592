interface RunSize {
  readonly rows: number;
  readonly deletions: number;
  readonly droppedRows: number;
}

/** Runs count as at least this large, since each costs a read a fixed amount. */
const LEAST_ROWS = 2048;
const LEAST_RUNS = 4;
/** A run is merged once the newer ones are this many times as large. Where merging frees little, it waits longer. */
const GROWTH = { overlapping: 3, disjoint: 7 };
/** Waiting longer pays only for runs that are costly to merge. */
const COSTLY_ROWS = 50_000;

/** The first of the runs to merge, which are it and all newer ones. Undefined if no merge is due. */
export function pickMerge(runs: readonly RunSize[], overlapping: boolean): number | undefined {
  const sum = (from: number, size: (run: RunSize) => number): number =>
    runs.slice(from).reduce((total, run) => total + size(run), 0);
  const garbage = sum(0, (run) => 2 * run.deletions + run.droppedRows);
  if (runs.length > 1 && garbage > 0.7 * sum(0, (run) => run.rows) + LEAST_ROWS) return 0;
  const size = (run: RunSize): number => Math.max(LEAST_ROWS, run.rows);
  for (let first = 0; first <= runs.length - LEAST_RUNS; first++) {
    const oldest = size(runs[first]!);
    const growth = overlapping || oldest < COSTLY_ROWS ? GROWTH.overlapping : GROWTH.disjoint;
    // Steps vary a little in size.
    if (sum(first + 1, size) >= (growth - 0.5) * oldest) return first;
  }
  return undefined;
}
