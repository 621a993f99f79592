import { BATCH_IDENTIFIER, type Snapshot } from '../../format/snapshot.ts';
import { type OptionType, option, optionTypes } from '../../types/options.ts';
import { formatDate, MILLIS_PER_DAY } from '../../types/temporal.ts';
import { findTimeZone, type TimeZone } from '../../types/time-zone.ts';
import { findTag, tagNames } from '../log/tags.ts';
import type { Table } from '../table.ts';
import { snapshotsAround, watermarkOf } from './snapshot-search.ts';
import { expireTagsIfDue } from './tag-expiry.ts';
import { tagPeriodOf } from './tag-periods.ts';
import { createTagIfAbsent, deleteTags, replaceTag, tagOptions } from './tags.ts';
import { wallClockAt } from './wall-clock.ts';

const timeZone: OptionType<TimeZone> = { expected: "a time zone such as 'Asia/Shanghai'", parse: findTimeZone };

export const autoTagOptions = {
  mode: option(optionTypes.choice('none', 'process-time', 'watermark', 'batch'), {
    key: 'tag.automatic-creation',
    default: 'none',
    description: "Tags each period's end by commit time or by watermark, or tags the latest batch write.",
  }),
  retainMax: option(optionTypes.integer(1), {
    key: 'tag.num-retained-max',
    description: 'How many automatic tags are kept.',
  }),
  completion: option(optionTypes.boolean, {
    key: 'tag.automatic-completion',
    default: 'false',
    description: 'After periods without a commit, each following commit takes the next missing tag.',
  }),
  batchName: option(optionTypes.text, {
    key: 'tag.batch.customized-name',
    description: 'The tag of the latest batch write, instead of one `batch-write-<date>` for each day.',
  }),
  watermarkZone: option(timeZone, {
    key: 'sink.watermark-time-zone',
    default: 'UTC',
    description: 'The zone in which watermarks fall into periods.',
  }),
  processZone: option(timeZone, {
    key: 'sink.process-time-zone',
    description: "The zone in which commit times fall into periods; by default the machine's.",
  }),
};

const BATCH_PREFIX = 'batch-write-';

/** Makes the automatic tags that are due, and deletes the tags whose time is up. */
export async function upkeepTags(table: Table): Promise<void> {
  const mode = autoTagOptions.mode.read(table.options);
  if (mode === 'batch') await tagBatch(table);
  else if (mode !== 'none') await tagPeriods(table, mode === 'watermark' ? watermarkTime : commitTime);
  await expireTagsIfDue(table, await tagNames(table));
}

function commitTime(table: Table, { timeMillis }: Snapshot): number {
  const zone = autoTagOptions.processZone.read(table.options);
  return zone ? timeMillis + zone.offsetAt(timeMillis) : wallClockAt(timeMillis);
}

function watermarkTime(table: Table, snapshot: Snapshot): number | undefined {
  const watermark = Number(watermarkOf(snapshot));
  // A bounded stream ends with the highest watermark there is, which is in no period.
  if (!Number.isSafeInteger(watermark)) return undefined;
  return watermark + autoTagOptions.watermarkZone.read(table.options).offsetAt(watermark);
}

/** A period's tag goes to the first snapshot after its end. */
async function tagPeriods(table: Table, clock: typeof watermarkTime): Promise<void> {
  const period = tagPeriodOf(table.options);
  const automaticNames = async (): Promise<string[]> =>
    (await tagNames(table)).filter((name) => period.timeOf(name) !== undefined);
  const latest = await table.snapshots.latest();
  let lastName = (await automaticNames()).at(-1);
  while (latest) {
    const next = lastName === undefined ? undefined : period.timeOf(lastName)! + period.length;
    const due = next === undefined ? -Infinity : next + period.length + period.delay;
    const isDue = (snapshot: Snapshot): boolean => (clock(table, snapshot) ?? Number.NaN) >= due;
    if (!isDue(latest)) return;
    const lastId = (lastName && (await findTag(table, lastName))?.snapshot.id) || 0;
    const { from } = await snapshotsAround(table, (snapshot) => snapshot.id > lastId && isDue(snapshot));
    if (!from) return;
    const ended = (Math.floor(clock(table, from)! / period.length) - 1) * period.length;
    lastName = period.nameOf(autoTagOptions.completion.read(table.options) ? (next ?? ended) : ended);
    await createTagIfAbsent(table, lastName, from);
    await keepNewest(table, await automaticNames());
  }
}

/** Does nothing unless the mode is `batch`. As in Flink, it also applies to a `write-only` table. */
export async function tagBatch(table: Table): Promise<void> {
  if (autoTagOptions.mode.read(table.options) !== 'batch') return;
  const latest = await table.snapshots.latest();
  if (latest?.commitIdentifier !== BATCH_IDENTIFIER) return;
  const day = formatDate(Math.floor(commitTime(table, latest) / MILLIS_PER_DAY));
  const name = autoTagOptions.batchName.read(table.options) ?? BATCH_PREFIX + day;
  if (!(await createTagIfAbsent(table, name, latest))) {
    await replaceTag(table, name, latest, tagOptions.timeRetained.read(table.options));
  }
  const batchNames = (await tagNames(table)).filter((other) => other.startsWith(BATCH_PREFIX));
  await keepNewest(table, batchNames);
}

/** The names of automatic tags sort by their time. */
async function keepNewest(table: Table, names: readonly string[]): Promise<void> {
  const count = autoTagOptions.retainMax.read(table.options);
  if (count !== undefined) await deleteTags(table, names.slice(0, -count));
}
