// Asks a server for its binlog, as a replica does.
import { crc32 } from 'node:zlib';
import { corrupt, LochanError } from '../../../types/errors.ts';
import type { CharacterSets } from '../columns/character-sets.ts';
import { MysqlConnection } from '../wire/connection.ts';
import { littleEndian } from '../wire/cursor.ts';
import { failureAt, serverErrorCode } from '../wire/errors.ts';
import { type ConnectionSettings, serverName } from '../wire/settings.ts';
import { CHECKSUM_SIZE, EventDecoder, EventType, Header, requireChecksum } from './event-decoder.ts';
import type { BinlogEvent } from './events.ts';
import type { GtidSet } from './gtid-set.ts';
import { Payload } from './payload.ts';

export interface BinlogRequest {
  /** All but the transactions in `gtids`, or all from the start of a transaction in a file. */
  readonly start: { readonly gtids: GtidSet } | { readonly file: string; readonly offset: number };
  /** The server ends any other stream that has this number. */
  readonly serverId: number;
  /** How often an idle server is to send a heartbeat. */
  readonly heartbeatMillis: number;
  readonly characterSets: CharacterSets;
  /** Aborting it closes the stream. */
  readonly signal?: AbortSignal | undefined;
  /** The stream ends with the log, and does not wait for more. */
  readonly stopAtEnd?: boolean | undefined;
}

export interface BinlogStream {
  /** Waits for events, and gives none only at the end. Between calls, the server is held back. */
  next(): Promise<BinlogEvent[]>;
  close(): void;
}

const Command = { dump: 0x12, dumpGtid: 0x1e } as const;
const DumpFlag = { stopAtEnd: 1, wideHeartbeats: 2 } as const;
const FIRST_OFFSET = 4;
const MISSED_HEARTBEATS = 3;
/** The bytes of events in one answer of `next`, but for its last event. */
const ANSWER_SIZE = 2 ** 20;

export async function openBinlog(settings: ConnectionSettings, request: BinlogRequest): Promise<BinlogStream> {
  const connection = await MysqlConnection.open(settings, request.signal);
  try {
    const collations = await connection.query('SELECT id, character_set_name FROM information_schema.collations');
    const nanos = Math.round(request.heartbeatMillis * 1e6);
    // Servers before 8.0.26 know only the names with "master".
    const announcements = ['master', 'source'].map(
      (name) => `@${name}_binlog_checksum = 'CRC32', @${name}_heartbeat_period = ${nanos}`,
    );
    await connection.query(`SET ${announcements.join(', ')}`);
    const charsets = new Map(collations.map(([id, name]) => [Number(id), name === 'utf8' ? 'utf8mb3' : name!]));
    connection.frames.patienceMillis =
      nanos && Math.max(settings.connectTimeout, MISSED_HEARTBEATS * request.heartbeatMillis);
    connection.frames.send(dumpCommand(request));
    const answers = readEvents(connection, new EventDecoder(charsets, request.characterSets, true));
    let failure: unknown;
    return {
      async next() {
        try {
          if (failure) throw failure;
          const { value } = await answers.next();
          if (value || request.stopAtEnd) return value ?? [];
          throw new LochanError('unavailable', `${serverName(settings)} ended the binlog stream`);
        } catch (error) {
          failure = error;
          connection.close();
          throw error;
        }
      },
      close: connection.close,
    };
  } catch (error) {
    connection.close();
    throw error;
  }
}

function dumpCommand({ start, serverId, stopAtEnd }: BinlogRequest): Buffer {
  const flags = littleEndian(DumpFlag.wideHeartbeats | (stopAtEnd ? DumpFlag.stopAtEnd : 0), 2);
  const id = littleEndian(serverId, 4);
  if ('file' in start && start.offset < 2 ** 32) {
    return Buffer.concat([Buffer.of(Command.dump), littleEndian(start.offset, 4), flags, id, Buffer.from(start.file)]);
  }
  if ('file' in start) {
    throw new LochanError(
      'unsupported',
      `MySQL cannot send ${start.file} from an offset above 4 GB; turn gtid_mode on`,
    );
  }
  const gtids = start.gtids.encode();
  const noFile = [littleEndian(0, 4), littleEndian(FIRST_OFFSET, 8)];
  return Buffer.concat([Buffer.of(Command.dumpGtid), flags, id, ...noFile, littleEndian(gtids.length, 4), gtids]);
}

async function* readEvents(
  connection: MysqlConnection,
  decoder: EventDecoder,
): AsyncGenerator<BinlogEvent[], undefined> {
  const { frames } = connection;
  let events: BinlogEvent[] = [];
  let size = 0;
  const answer = (): BinlogEvent[] => {
    const given = events;
    [events, size] = [[], 0];
    return given;
  };
  const keep = (event: BinlogEvent | undefined): void => void (event && events.push(event));
  try {
    for (;;) {
      if (size >= ANSWER_SIZE || !frames.advance()) {
        if (events.length > 0) yield answer();
        size = 0;
        await frames.next();
      }
      if (connection.atEnd()) break;
      // Each packet has one byte before its event.
      if (frames.bytes[frames.start + 1 + Header.type] === EventType.payload) {
        const payload = new Payload();
        for await (const [part, last] of payloadParts(connection, decoder)) {
          for (const inner of payload.events(part, last)) {
            const decoded = decoder.decode(inner);
            keep(decoded instanceof Promise ? await decoded : decoded);
            size += inner.length;
            if (size >= ANSWER_SIZE && events.length > 0) yield answer();
          }
        }
      } else {
        if (frames.continues) await frames.join();
        const decoded = decoder.decode(decoder.verify(frames.bytes.subarray(frames.start + 1, frames.end)));
        keep(decoded instanceof Promise ? await decoded : decoded);
        size += frames.end - frames.start;
      }
    }
  } catch (error) {
    // What came before a failure is good, and the reader may need no more.
    if (events.length > 0) yield answer();
    const ofLink = serverErrorCode(error) !== undefined || LINK_KINDS.has((error as LochanError).kind);
    throw ofLink ? error : failureAt(`cannot read the binlog near ${decoder.file}:${decoder.end}`, error);
  }
  if (events.length > 0) yield answer();
}

const LINK_KINDS = new Set(['unavailable', 'cancelled']);

/** A compressed transaction frame by frame. Its last part, which holds its commit, comes only after the checksum is seen. */
async function* payloadParts({ frames }: MysqlConnection, decoder: EventDecoder): AsyncIterable<[Buffer, boolean]> {
  let part = frames.current.subarray(1);
  if (!frames.continues) return yield [decoder.verify(part), true];
  decoder.passTo(part);
  let missing = part.readUInt32LE(Header.size) - part.length;
  let checksum = 0;
  for (await frames.next(); frames.continues && missing > 2 * part.length; await frames.next()) {
    checksum = crc32(part, checksum);
    yield [part, false];
    part = frames.current;
    missing -= part.length;
  }
  await frames.join();
  if (frames.current.length !== missing) throw corrupt('an event does not have the size that it states');
  const tail = Buffer.concat([part, frames.current]);
  const content = decoder.checksums ? tail.subarray(0, -CHECKSUM_SIZE) : tail;
  if (decoder.checksums) requireChecksum(crc32(content, checksum), tail.readUInt32LE(content.length));
  yield [content, true];
}
