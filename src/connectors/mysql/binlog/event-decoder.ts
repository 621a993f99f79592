import { isAscii, isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { corrupt, invalid, unsupported } from '../../../types/errors.ts';
import type { CharacterSets } from '../columns/character-sets.ts';
import { Cursor } from '../wire/cursor.ts';
import { type BinlogEvent, endsTransaction, type Place, type RowsEvent } from './events.ts';
import { type Opening, readGtid, readTaggedGtid } from './gtid-event.ts';
import { controlEvent, type Query, readQuery, readSession, readXid } from './query-event.ts';
import { type Collations, TableMap } from './table-map.ts';

export const HEADER_SIZE = 19;
export const CHECKSUM_SIZE = 4;
/** Offsets in an event's header. */
export const Header = { time: 0, type: 4, size: 9, end: 13, flags: 17 } as const;

export const EventType = {
  query: 2,
  rotate: 4,
  format: 15,
  xid: 16,
  loadQuery: 18,
  tableMap: 19,
  incident: 26,
  heartbeat: 27,
  gtid: 33,
  anonymousGtid: 34,
  xaPrepare: 38,
  partialUpdate: 39,
  payload: 40,
  heartbeat2: 41,
  taggedGtid: 42,
} as const;

/** Those below 30 are the first version, which lacks a part for extra data. */
const ROW_CHANGES: Readonly<Record<number, RowsEvent['change']>> = {
  23: 'insert',
  24: 'update',
  25: 'delete',
  30: 'insert',
  31: 'update',
  32: 'delete',
  [EventType.partialUpdate]: 'update',
};
/**
 * Events without rows: a stop, the values and files that go with a logged statement, an ignorable event, the text
 * behind rows, earlier GTIDs, and Group Replication's two.
 */
const WITHOUT_ROWS = new Set([3, 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37]);
const IGNORABLE_FLAG = 0x80;
const KNOWN_TABLES = 20_000;

/** Turns the events of one stream, in order, into `BinlogEvent`s. */
export class EventDecoder {
  file = '';
  end = 0;
  private readonly tablesById = new LRUCache<number, TableMap>({ max: KNOWN_TABLES });
  private inTransaction = false;

  constructor(
    private readonly collations: Collations,
    private readonly characterSets: Pick<CharacterSets, 'decoder'>,
    /** Whether events end with a checksum. Each file says so anew. */
    public checksums: boolean,
  ) {}

  /** Checks an event as the server sent it, moves on to its end, and returns it without its checksum. */
  verify(event: Buffer): Buffer {
    if (event.length < HEADER_SIZE || event.readUInt32LE(Header.size) !== event.length) {
      throw corrupt('an event does not have the size that it states');
    }
    const type = event[Header.type];
    if (type === EventType.format) this.checksums = event[event.length - CHECKSUM_SIZE - 1] === 1;
    const content = this.checksums ? event.subarray(0, -CHECKSUM_SIZE) : event;
    if (this.checksums) requireChecksum(crc32(content), event.readUInt32LE(content.length));
    if (type !== EventType.rotate && type !== EventType.heartbeat2) this.passTo(event);
    return content;
  }

  /** A header has only the low 32 bits of an offset, and a large transaction can make a file longer than that. */
  passTo(event: Buffer): void {
    const low = event.readUInt32LE(Header.end);
    const wraps = Math.round((this.end + event.readUInt32LE(Header.size) - low) / 2 ** 32);
    if (low !== 0) this.end = low + Math.max(0, wraps) * 2 ** 32;
  }

  /** The answer is a promise only for a statement whose character set must be loaded. */
  decode(event: Buffer): BinlogEvent | undefined | Promise<BinlogEvent> {
    const decoded = this.read(event);
    if (decoded === undefined || decoded instanceof Promise) return decoded;
    if (decoded.kind === 'begin' || decoded.kind === 'xa-start') this.inTransaction = true;
    else if (decoded.kind === 'gtid' || endsTransaction(decoded)) this.inTransaction = false;
    return decoded;
  }

  private read(event: Buffer): BinlogEvent | undefined | Promise<BinlogEvent> {
    const body = new Cursor(event);
    body.skip(HEADER_SIZE);
    const type = event[Header.type]!;
    const { file, end } = this;
    const time = event.readUInt32LE(Header.time) * 1000;
    const change = ROW_CHANGES[type];
    if (change) {
      const table = this.tablesById.get(body.uint(6));
      if (!table) throw invalid('rows come without their table map; a position must be the start of a transaction');
      body.skip(2);
      if (type >= 30) body.skip(body.uint(2) - 2);
      const partialJson = type === EventType.partialUpdate;
      return { kind: 'rows', table, change, partialJson, body: body.take(body.remaining), file, end, time };
    }
    switch (type) {
      case EventType.tableMap:
        this.mapTable(body);
        return undefined;
      case EventType.xid:
        return { kind: 'commit', file, end, time };
      case EventType.gtid:
      case EventType.anonymousGtid:
        return this.opening(readGtid(body, type === EventType.anonymousGtid), time);
      case EventType.taggedGtid:
        return this.opening(readTaggedGtid(body), time);
      case EventType.query: {
        const query = readQuery(body);
        const control = controlEvent(query, { file, end, time });
        return control === undefined ? this.statement(query, { file, end, time }) : (control ?? undefined);
      }
      case EventType.xaPrepare:
        if (body.uint(1) !== 0) return { kind: 'commit', file, end, time };
        return { kind: 'xa-prepare', xid: readXid(body), file, end, time };
      case EventType.rotate:
        this.end = body.uint(8);
        this.file = body.text(body.remaining);
        return { kind: 'rotate', file: this.file, end: this.end, time: 0 };
      case EventType.heartbeat2:
        this.end = readFields(body).get(HEARTBEAT_OFFSET)?.packed() ?? end;
        return { kind: 'heartbeat', file, end: this.end, time: 0 };
      case EventType.heartbeat:
        return { kind: 'heartbeat', file, end, time: 0 };
      case EventType.format:
        return undefined;
      case EventType.incident:
        throw corrupt('the server logged an incident, which means that changes are missing from its binlog');
      case EventType.loadQuery:
        throw invalid("a LOAD DATA was logged without its rows; set the server's binlog_format to ROW");
      default:
        if (WITHOUT_ROWS.has(type) || event.readUInt16LE(Header.flags) & IGNORABLE_FLAG) return undefined;
        throw unsupported(`the binlog event of type ${type}`);
    }
  }

  private opening({ gtid, commitMicros }: Opening, time: number): BinlogEvent {
    const commitTime = Math.floor(commitMicros / 1000) || time;
    return { kind: 'gtid', gtid, commitTime, file: this.file, end: this.end, time };
  }

  private mapTable(body: Cursor): void {
    const id = body.uint(6);
    body.skip(2);
    const layout = body.take(body.remaining);
    if (this.tablesById.get(id)?.bytes.equals(layout)) return;
    // A copy, so that the map does not keep all that arrived with it.
    this.tablesById.set(id, new TableMap(Buffer.from(layout), this.collations));
  }

  private statement(query: Query, place: Place): BinlogEvent | Promise<BinlogEvent> {
    const { session, charset } = readSession(query, this.collations);
    const standalone = !this.inTransaction;
    const database = query.database.toString();
    const eventOf = (sql: string): BinlogEvent => ({ kind: 'statement', sql, database, standalone, session, ...place });
    // The CREATE TABLE of a CREATE TABLE … SELECT is the server's own text, in UTF-8 whatever the client spoke.
    if (isAscii(query.text) || (!standalone && isUtf8(query.text))) return eventOf(query.text.toString());
    return this.characterSets
      .decoder(charset)
      .then((decode) => eventOf((decode?.(query.text) ?? query.text).toString()));
  }
}

const HEARTBEAT_OFFSET = 2;

export function requireChecksum(computed: number, stored: number): void {
  if (computed !== stored) throw corrupt('an event fails its checksum');
}

/** Numbered fields, each with its length, up to the number 0. */
export function readFields(body: Cursor): Map<number, Cursor> {
  const fields = new Map<number, Cursor>();
  while (body.remaining > 0) {
    const field = body.packed();
    if (field === 0) break;
    fields.set(field, new Cursor(body.sized()));
  }
  return fields;
}
