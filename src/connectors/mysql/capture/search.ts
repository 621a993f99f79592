// Looks through the binlog, beside the stream that a job follows.
import { invalid } from '../../../types/errors.ts';
import type { BinlogEvent } from '../binlog/events.ts';
import { openBinlog } from '../binlog/stream.ts';
import type { LogOffset, Place } from './position.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';

export const HEARTBEAT_MILLIS = 500;
/** Every binlog file has its first event here. */
export const FIRST_OFFSET = 4;

/** The events from an offset to the end of its file, in the groups in which they arrive. */
export async function* eventsFrom(setup: Setup, server: Server, start: LogOffset): AsyncGenerator<BinlogEvent[]> {
  const stream = await openBinlog(setup.settings, {
    start,
    serverId: 0,
    heartbeatMillis: HEARTBEAT_MILLIS,
    characterSets: setup.characterSets,
    signal: server.signal,
    stopAtEnd: true,
  });
  try {
    for (let events = await stream.next(); events.length > 0; events = await stream.next()) {
      const inFile = events.filter(({ file }) => file === start.file);
      yield inFile;
      if (inFile.length < events.length) return;
    }
  } finally {
    stream.close();
  }
}

type Beginning = Extract<BinlogEvent, { kind: 'gtid' }>;

/** The place before the file's first transaction that `stops`, or else at the end of its last. */
async function placeBefore(
  setup: Setup,
  server: Server,
  file: string,
  stops: (transaction: Beginning) => boolean,
): Promise<{ place: Place; next?: Beginning }> {
  const gtids = server.hasGtids ? await server.gtidsBefore(file) : undefined;
  let offset = FIRST_OFFSET;
  const place = (): Place => ({ server: server.uuid, log: { file, offset }, gtids: gtids?.toString() });
  for await (const events of eventsFrom(setup, server, { file, offset })) {
    for (const event of events) {
      if (event.kind === 'gtid' && stops(event)) return { place: place(), next: event };
      if (event.kind === 'gtid' && event.gtid) gtids?.add(event.gtid);
      offset = event.end;
    }
  }
  return { place: place() };
}

export async function placeAtOffset(setup: Setup, server: Server, { file, offset }: LogOffset): Promise<Place> {
  const files = await server.files();
  const end = files.find((other) => other.file === file)?.offset;
  if (end === undefined) {
    throw invalid(`MySQL has no binlog file '${file}'; it has ${files[0]!.file} to ${files.at(-1)!.file}`);
  }
  if (offset > end)
    throw invalid(
      `offset ${offset} is past the end of binlog file ${file}, which is at ${end}; take one from SHOW BINLOG EVENTS`,
    );
  let lastBeginning = 0;
  const { place } = await placeBefore(setup, server, file, (transaction) => {
    if (transaction.end > offset) return true;
    lastBeginning = transaction.end;
    return false;
  });
  // Flink saves the offset of a transaction's BEGIN, which follows its GTID.
  if (lastBeginning === offset && offset > 0) return placeAtOffset(setup, server, { file, offset: offset - 1 });
  if (lastBeginning === 0 || place.log!.offset <= offset) return place;
  throw invalid(
    `offset ${offset} of ${file} lies within a transaction; give ${place.log!.offset} to start after that transaction, ` +
      `or ${lastBeginning} to start with it`,
  );
}

/** Before the first transaction that was committed at or after a time. */
export async function placeAtTime(setup: Setup, server: Server, millis: number): Promise<Place> {
  const files = await server.files();
  for (const { file } of files.toReversed()) {
    const { next } = await placeBefore(setup, server, file, () => true);
    if (next && next.commitTime < millis) {
      return (await placeBefore(setup, server, file, ({ commitTime }) => commitTime >= millis)).place;
    }
  }
  const { file } = files[0]!;
  if (!/\.0*1$/.test(file)) {
    const time = new Date(millis).toISOString();
    throw invalid(
      `the oldest binlog file, ${file}, begins after ${time}, and any changes between were purged; ` +
        "set 'scan.startup.mode' to 'initial' to copy the tables, or to 'earliest-offset' to do without those changes",
    );
  }
  return placeAtOffset(setup, server, { file, offset: FIRST_OFFSET });
}
