// The events that open a transaction.
import { corrupt, unsupported } from '../../../types/errors.ts';
import type { Cursor } from '../wire/cursor.ts';
import type { Gtid } from './gtid-set.ts';

export interface Opening {
  readonly gtid: Gtid | undefined;
  /** 0 if the event does not say. */
  readonly commitMicros: number;
}

const UUID_BYTES = 16;
let lastUuid = { bytes: Buffer.alloc(0) as Buffer, text: '' };

function uuidText(bytes: Buffer): string {
  if (!bytes.equals(lastUuid.bytes)) {
    const text = bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    lastUuid = { bytes: Buffer.from(bytes), text };
  }
  return lastUuid.text;
}

function gtidOf(source: string, number: number): Gtid {
  if (number < 1) throw corrupt('a GTID has no number');
  if (!Number.isSafeInteger(number)) throw unsupported('a GTID with a number above 2^53');
  return { source, number };
}

export function readGtid(body: Cursor, anonymous: boolean): Opening {
  body.skip(1);
  const uuid = body.take(UUID_BYTES);
  const number = body.uint(8);
  const gtid = anonymous ? undefined : gtidOf(uuidText(uuid), number);
  // The logical clock comes first. The top bit of the time says that the original server's time follows.
  if (body.remaining < 24) return { gtid, commitMicros: 0 };
  body.skip(17);
  return { gtid, commitMicros: body.uint(6) + (body.uint(1) & 0x7f) * 2 ** 48 };
}

const TaggedField = { uuid: 1, number: 2, tag: 3, commitTime: 6 } as const;

/** A header of three numbers, and then numbered fields in order. Those that are not named above are single numbers. */
export function readTaggedGtid(body: Cursor): Opening {
  for (let i = 0; i < 3; i++) varying(body);
  let [uuid, tag, number] = ['', '', 0];
  for (;;) {
    const field = varying(body);
    if (field === TaggedField.uuid)
      uuid = uuidText(Buffer.from(Array.from({ length: UUID_BYTES }, () => varying(body))));
    // Its lowest bit is the sign.
    else if (field === TaggedField.number) number = varying(body) / 2;
    else if (field === TaggedField.tag) tag = body.text(varying(body));
    else if (field !== TaggedField.commitTime) varying(body);
    else return { gtid: gtidOf(tag ? `${uuid}:${tag}` : uuid, number), commitMicros: varying(body) };
  }
}

/** The low one-bits of the first byte count the bytes that follow it. */
function varying(body: Cursor): number {
  const first = body.uint(1);
  const more = 31 - Math.clz32(~first & (first + 1));
  return more === 8 ? body.uint(8) : (first >> (more + 1)) + body.uint(more) * 2 ** (7 - more);
}
