import type { Snapshot } from '../../format/snapshot.ts';
import { upkeepTags } from '../../table/history/auto-tags.ts';
import { hasReached } from '../../table/history/snapshot-search.ts';
import { expireTags } from '../../table/history/tag-expiry.ts';
import {
  createTag,
  deleteTags,
  firstReachable,
  reachableSnapshot,
  renameTag,
  replaceTag,
} from '../../table/history/tags.ts';
import type { Table } from '../../table/table.ts';
import { types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { duration, long, names, number, optional, required, TABLE, text, time } from './parameters.ts';
import { type Procedure, procedure } from './procedure.ts';

const NAMING = { table: TABLE, tag: required(text, "The tag's name.") };
const RETENTION = { time_retained: optional(duration, "How long the tag lasts, as in `'7 d'`.") };
const PLACING = { ...NAMING, snapshot_id: optional(number, 'By default the newest snapshot.'), ...RETENTION };

const TAGGED = [
  { name: 'tagName', type: types.string },
  { name: 'snapshot', type: types.bigint },
  { name: 'commit_time', type: types.bigint },
  { name: 'watermark', type: types.string },
];

async function tagFirst(
  { table, tag, time_retained }: { table: Table; tag: string; time_retained: number | undefined },
  passes: (snapshot: Snapshot) => boolean,
  wanted: string,
): Promise<Datum[][]> {
  const snapshot = await firstReachable(table, passes);
  if (!snapshot) throw invalid(`table ${table.name} has no snapshot ${wanted}`);
  await createTag(table, tag, snapshot, time_retained);
  return [[tag, BigInt(snapshot.id), BigInt(snapshot.timeMillis), String(snapshot.watermark ?? null)]];
}

export const tagProcedures: readonly Procedure[] = [
  procedure({
    name: 'create_tag',
    description: 'Names a snapshot, and keeps its rows readable after it expires.',
    parameters: PLACING,
    run: async ({ table, tag, snapshot_id, time_retained }) =>
      createTag(table, tag, await reachableSnapshot(table, snapshot_id), time_retained),
  }),
  procedure({
    name: 'create_tag_from_timestamp',
    description: 'Tags the first snapshot committed at or after a time.',
    parameters: { ...NAMING, timestamp: required(number, 'Milliseconds since 1970.'), ...RETENTION },
    result: TAGGED,
    run: (args) => tagFirst(args, ({ timeMillis }) => timeMillis >= args.timestamp, `from ${args.timestamp} or later`),
  }),
  procedure({
    name: 'create_tag_from_watermark',
    description: 'Tags the first snapshot that has reached a watermark.',
    parameters: { ...NAMING, watermark: required(long, 'Milliseconds since 1970.'), ...RETENTION },
    result: TAGGED,
    run: (args) =>
      tagFirst(
        args,
        (snapshot) => hasReached(snapshot, args.watermark),
        `with a watermark of ${args.watermark} or more`,
      ),
  }),
  procedure({
    name: 'replace_tag',
    description: 'Moves a tag to another snapshot, or gives it another lifetime.',
    parameters: PLACING,
    run: async ({ table, tag, snapshot_id, time_retained }) =>
      replaceTag(table, tag, await reachableSnapshot(table, snapshot_id), time_retained),
  }),
  procedure({
    name: 'rename_tag',
    description: 'Gives a tag another name.',
    parameters: {
      table: TABLE,
      tagName: required(text, 'Its name now.'),
      targetTagName: required(text, 'Its new name.'),
    },
    async run({ table, tagName, targetTagName }) {
      await renameTag(table, tagName, targetTagName);
      return [[`Rename [${tagName}] to [${targetTagName}] successfully.`]];
    },
  }),
  procedure({
    name: 'delete_tag',
    description: 'Deletes tags and the files that only they keep. A name that is no tag is ignored.',
    parameters: { table: TABLE, tag: required(names, 'Names, separated by commas.') },
    run: ({ table, tag }) => deleteTags(table, tag),
  }),
  procedure({
    name: 'expire_tags',
    description: 'Deletes the tags whose time is up.',
    parameters: { table: TABLE, older_than: optional(time, 'Also deletes every tag made before this time.') },
    result: [{ name: 'expired_tags', type: types.string }],
    async run({ table, older_than }) {
      const expired = await expireTags(table, older_than);
      return expired.length === 0 ? [['No expired tags.']] : expired.map((name) => [name]);
    },
  }),
  procedure({
    name: 'trigger_tag_automatic_creation',
    description: 'Makes the automatic tags that are due, as a commit does unless the table is `write-only`.',
    parameters: { table: TABLE },
    run: ({ table }) => upkeepTags(table),
  }),
];
