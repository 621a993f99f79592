// A statement's result, sent as it is read.
import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { QueryResult, StatementResult, StreamResult } from '../../library/result.ts';
import { kindText, withKindField } from '../../library/result-text.ts';
import type { Field } from '../../types/data-type.ts';
import type { Client } from './client.ts';
import type { Channel, PacketRun } from './protocol/channel.ts';
import { columnPacket, eofPacket, okPacket, packed } from './protocol/packets.ts';
import { RowEncoder, type RowFormat } from './protocol/rows.ts';

export interface Answering {
  readonly channel: Channel;
  readonly client: Client;
  readonly format: RowFormat;
  /** Another statement of the request follows. */
  readonly hasMore: boolean;
  readonly signal: AbortSignal;
}

export function sendColumns(channel: Channel, client: Client, fields: readonly Field[]): void {
  for (const field of fields) channel.send(columnPacket(field));
  channel.send(eofPacket(client.ending()));
}

export async function answer(result: StatementResult | undefined, answering: Answering): Promise<void> {
  const { channel, client, hasMore } = answering;
  if (result?.kind === 'rows' || result?.kind === 'changes') return sendRows(result, answering);
  const affected = result?.kind === 'count' ? result.count : 0;
  const info = result?.kind === 'job' ? `job '${result.job.status.name}' is ${result.job.status.state}` : undefined;
  channel.send(okPacket({ ...client.ending(hasMore), affected, info }));
}

async function sendRows(result: QueryResult | StreamResult, answering: Answering): Promise<void> {
  const { channel, client, format, hasMore, signal } = answering;
  const fields = result.kind === 'changes' ? withKindField(result.fields) : result.fields;
  let hasBegun = false;
  // The columns wait for the first rows, so that a query that fails at once gives just its error.
  const begin = (): void => {
    if (hasBegun) return;
    hasBegun = true;
    channel.send(packed(fields.length));
    sendColumns(channel, client, fields);
  };
  let room = Number(client.variables.get('sql_select_limit'));
  for await (const run of result.explained(
    packetRuns(
      result,
      new RowEncoder(
        fields.map(({ type }) => type),
        format,
      ),
      client,
    ),
  )) {
    begin();
    const ends = run.ends.subarray(0, room);
    channel.sendRun({ bytes: run.bytes.subarray(0, ends.at(-1) ?? 0), ends });
    room -= ends.length;
    if (room === 0) break;
    await channel.flush(client.variables.millis('net_write_timeout'), signal);
  }
  begin();
  channel.send(eofPacket(client.ending(hasMore)));
}

async function* packetRuns(
  result: QueryResult | StreamResult,
  encoder: RowEncoder,
  client: Client,
): AsyncIterable<PacketRun> {
  const { session } = client.lake;
  for await (const { work, relation } of result.pieces()) {
    if (!relation) continue;
    const context = {
      get timeZone() {
        return session.settings.timeZone;
      },
      now: session.tableContext.environment.now(),
      function: work.function.bind(work),
    };
    const sql = result.kind === 'changes' ? withKindFirst(relation) : relation.sql;
    for await (const vectors of work.vectors(encoder.prepared(sql, context))) yield encoder.encode(vectors);
  }
}

function withKindFirst(relation: Relation): string {
  return `SELECT ${selectList([kindText, ...relation.types.map((_, i) => column(i))])} FROM (${relation.sql})`;
}
