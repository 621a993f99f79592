import { decodeJson, encodeJson, type JsonObject } from './json.ts';

const COMMIT_KINDS = ['APPEND', 'COMPACT', 'OVERWRITE', 'ANALYZE'] as const;
export type CommitKind = (typeof COMMIT_KINDS)[number];

/** The commit identifier of every batch commit. */
export const BATCH_IDENTIFIER = 2n ** 63n - 1n;

export interface Snapshot {
  readonly id: number;
  readonly schemaId: number;
  readonly baseManifestList: string;
  readonly baseManifestListSize?: number | undefined;
  /** No two commits share this name, so it tells snapshots apart even after a rollback has reused an id. */
  readonly deltaManifestList: string;
  readonly deltaManifestListSize?: number | undefined;
  readonly changelogManifestList?: string | undefined;
  readonly changelogManifestListSize?: number | undefined;
  readonly indexManifest?: string | undefined;
  readonly commitUser: string;
  readonly commitIdentifier: bigint;
  readonly commitKind: CommitKind;
  readonly timeMillis: number;
  readonly totalRecordCount?: number | undefined;
  readonly deltaRecordCount?: number | undefined;
  readonly changelogRecordCount?: number | undefined;
  /** Flink writes -2^63 for none. */
  readonly watermark?: bigint | undefined;
  readonly statistics?: string | undefined;
  readonly logOffsets?: unknown;
  readonly properties?: Readonly<Record<string, string>> | undefined;
  readonly nextRowId?: bigint | undefined;
  /** What newer writers add, such as Paimon 2's `uuid`. A copy of the snapshot keeps it. */
  readonly others?: Readonly<Record<string, unknown>>;
}

export interface Tag {
  readonly snapshot: Snapshot;
  /** The creator's wall clock, which has no zone, as milliseconds since 1970. */
  readonly createTime?: number | undefined;
  /** In milliseconds. */
  readonly timeRetained?: number | undefined;
}

const VERSION = 3;
/** Members of a file that are no part of the snapshot in it. */
const FRAME = ['version', 'tagCreateTime', 'tagTimeRetained'];

export function sameSnapshot(left: Snapshot | undefined, right: Snapshot | undefined): boolean {
  return left?.id === right?.id && left?.deltaManifestList === right?.deltaManifestList;
}

export function decodeSnapshot(bytes: Uint8Array, path: string): Snapshot {
  return decodeJson(bytes, `snapshot ${path}`, snapshotOf);
}

export function encodeSnapshot(snapshot: Snapshot): Buffer {
  return encodeJson(versionedSnapshot(snapshot));
}

/** As its file and the REST catalog spell it. */
export function versionedSnapshot({ others, ...known }: Snapshot): object {
  return { version: VERSION, ...known, ...others };
}

export function snapshotOf(json: JsonObject): Snapshot {
  json.version(VERSION);
  const commitKind = COMMIT_KINDS.find((kind) => kind === json.text('commitKind'));
  if (!commitKind) throw new Error(`'${json.text('commitKind')}' is no kind of commit`);
  const known = {
    id: json.number('id'),
    schemaId: json.number('schemaId'),
    baseManifestList: json.text('baseManifestList'),
    baseManifestListSize: json.optional('baseManifestListSize', json.number),
    deltaManifestList: json.text('deltaManifestList'),
    deltaManifestListSize: json.optional('deltaManifestListSize', json.number),
    changelogManifestList: json.optional('changelogManifestList', json.text),
    changelogManifestListSize: json.optional('changelogManifestListSize', json.number),
    indexManifest: json.optional('indexManifest', json.text),
    commitUser: json.text('commitUser'),
    commitIdentifier: json.long('commitIdentifier'),
    commitKind,
    timeMillis: json.number('timeMillis'),
    totalRecordCount: json.optional('totalRecordCount', json.number),
    deltaRecordCount: json.optional('deltaRecordCount', json.number),
    changelogRecordCount: json.optional('changelogRecordCount', json.number),
    watermark: json.optional('watermark', json.long),
    statistics: json.optional('statistics', json.text),
    logOffsets: json.raw('logOffsets'),
    properties: json.optional('properties', json.textMap),
    nextRowId: json.optional('nextRowId', json.long),
  };
  const keys = json.keys().filter((key) => !(key in known) && !FRAME.includes(key));
  return keys.length === 0 ? known : { ...known, others: Object.fromEntries(keys.map((key) => [key, json.raw(key)])) };
}

export function decodeTag(bytes: Uint8Array, path: string): Tag {
  return decodeJson(bytes, `tag ${path}`, (json) => {
    const clock = json.optional('tagCreateTime', json.list)?.map(Number);
    const seconds = json.raw('tagTimeRetained');
    return {
      snapshot: snapshotOf(json),
      createTime: clock && millisOfClock(clock),
      timeRetained: seconds === undefined ? undefined : Math.round(Number(seconds) * 1000),
    };
  });
}

export function encodeTag({ snapshot, createTime, timeRetained }: Tag): Buffer {
  return encodeJson({
    ...versionedSnapshot(snapshot),
    tagCreateTime: createTime === undefined ? undefined : clockOfMillis(createTime),
    tagTimeRetained: timeRetained === undefined ? undefined : timeRetained / 1000,
  });
}

/** Java leaves out trailing seconds and nanoseconds that are zero. */
function millisOfClock([year = 0, month = 1, day, hour, minute, second = 0, nanos = 0]: readonly number[]): number {
  return Date.UTC(year, month - 1, day, hour, minute, second, Math.floor(nanos / 1e6));
}

function clockOfMillis(millis: number): number[] {
  const time = new Date(millis);
  const date = [time.getUTCFullYear(), time.getUTCMonth() + 1, time.getUTCDate()];
  return [...date, time.getUTCHours(), time.getUTCMinutes(), time.getUTCSeconds(), time.getUTCMilliseconds() * 1e6];
}
