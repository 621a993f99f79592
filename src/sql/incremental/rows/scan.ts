// The streams that begin a plan.
import { unsupported } from '../../../types/errors.ts';
import { loadValues } from '../../emit/bulk.ts';
import { namedSql } from '../../emit/query-sql.ts';
import { operatorText } from '../../plan/describe.ts';
import type { Column, PlanOf } from '../../plan/plan.ts';
import { hasColumn, ONE } from '../changes.ts';
import type { Need, Stream } from '../operator.ts';
import type { StreamPlanner } from '../planner.ts';
import { streamSettings } from '../settings.ts';
import type { ScanStream } from '../sources.ts';
import { normalised } from './normalise.ts';

export function scanStream(scan: PlanOf<'scan'>, planner: StreamPlanner): ScanStream {
  return {
    scan,
    oldRows: false,
    shown: planner.shown,
    eventTime: planner.hasEventTime(scan),
    description: operatorText(scan),
    inputs: [],
    columns: scan.fields.map(({ column }) => column),
    mode: 'inserts',
    keys: [],
    times: [],
    open: () => ({ step: async ([batch]) => ({ changes: batch!.changes }) }),
  };
}

/** A source of changes, with no more work on old rows than its reader needs. */
export function changesStream(
  { input, identity, unique }: PlanOf<'settle'>,
  need: Need,
  planner: StreamPlanner,
): Stream {
  const scan = input as PlanOf<'scan'>;
  const { mode = 'changelog', oldRows = false, startsAmid = false } = scan.source.stream ?? {};
  const stream: ScanStream = {
    ...scanStream(scan, planner),
    mode: 'changelog',
    kinds: 'ordered',
    keys: unique ? [identity] : [],
  };
  const upserts: ScanStream = { ...stream, mode: 'upserts', kinds: mode === 'upserts' ? 'paired' : 'ordered' };
  if (need === 'upserts' && unique) return upserts;
  // Metadata differs between a row and its retraction, unless it is part of the key.
  const varies = (column: Column): boolean => hasColumn(stream.columns, column) && !hasColumn(identity, column);
  const metadata = need === 'shown' ? undefined : scan.metadata?.find(varies);
  if (!unique && metadata) {
    throw unsupported(`keeping the metadata column '${metadata.name}' of changes that have no primary key`, {
      remedy: `declare the PRIMARY KEY of ${scan.table}`,
    });
  }
  // The source's old rows would take back what the operators above never got.
  if (metadata || (startsAmid && unique && !planner.passesThrough(scan)))
    return normalised({ ...upserts, shown: false } as ScanStream, identity);
  if (oldRows) return need === 'shown' ? stream : Object.assign(stream, { oldRows });
  const isExact = mode === 'changelog' && !streamSettings.duplicates.read(planner.settings);
  return isExact || !unique ? stream : normalised(upserts, identity);
}

export function valuesStream(plan: PlanOf<'values'>): Stream {
  return {
    description: operatorText(plan),
    inputs: [],
    columns: plan.columns,
    mode: 'inserts',
    keys: plan.rows.length === 1 ? [[]] : [],
    times: [],
    open: () => ({
      // Without inputs its watermark is final from the first step on, so `before` tells that step from the others.
      async step(_, { work, before }) {
        if (before > 0 || plan.rows.length === 0) return { changes: undefined };
        const loaded = await loadValues(work, plan);
        const rows = namedSql(plan, new Map(loaded && [[plan, loaded]]));
        return { changes: { sql: `SELECT *, ${ONE} AS weight FROM (${rows})`, rowCount: plan.rows.length } };
      },
    }),
  };
}
