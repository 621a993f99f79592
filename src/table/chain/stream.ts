import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { RowKind } from '../../types/datum.ts';
import { type StreamRequest, type StreamStep, streamOf } from '../changes/stream.ts';
import { startOptions } from '../history/start-options.ts';
import { allFields, withKind } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { openChain, stateOf } from './chain.ts';
import { firstLinks, requireFollowable } from './following.ts';
import { pinState, scanLinks } from './scan.ts';

/** Like `streamOf`. Without state there are no true changes across partitions, so it gives the stored records. */
export async function* chainStreamOf(
  lifetime: Work,
  table: Table,
  { follow }: StreamRequest,
): AsyncGenerator<StreamStep> {
  requireFollowable(table, 'a stream', ALWAYS);
  const chain = await openChain(table);
  const state = await stateOf(chain);
  const snapshot = state.delta ?? state.snapshot;
  const cleanups: (() => Promise<void> | void)[] = [];
  pinState({ defer: (cleanup) => void cleanups.push(cleanup) }, chain, state);
  try {
    const links = await firstLinks(table, chain, state);
    const changes: StreamStep['changes'] = async (work) => {
      const { sql, types } = await scanLinks(work, chain, links, { columns: allFields(table), filter: ALWAYS });
      return { sql: withKind(sql, RowKind.insert), types, changes: true };
    };
    if (snapshot) yield { snapshot, table, changes };
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
  const next = {
    [startOptions.mode.key]: 'from-snapshot',
    [startOptions.snapshotId.key]: `${(state.delta?.id ?? 0) + 1}`,
  };
  yield* streamOf(lifetime, chain.delta.withOptions(next), { stored: true, follow });
}
