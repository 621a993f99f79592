// A consumer is a reader's saved place. Expiry, Java's too, spares the snapshots from there on.
import { decodeJson, encodeJson } from '../../format/json.ts';
import { option, optionTypes } from '../../types/options.ts';
import { listNames } from '../log/listing.ts';
import { childPath } from '../log/paths.ts';
import type { Table } from '../table.ts';

export const consumerOptions = {
  id: option(optionTypes.text, {
    key: 'consumer-id',
    description: 'The name under which a stream saves its place, so that it resumes there and nothing unread expires.',
  }),
  expirationTime: option(optionTypes.duration, {
    key: 'consumer.expiration-time',
    description: 'A consumer that has not moved for this long is forgotten.',
  }),
};

/** Starts the names of the consumers that keep what a job has yet to read. They never lapse. */
export const JOB_PREFIX = 'lochan-job-';

export interface Consumer {
  readonly id: string;
  readonly nextSnapshot: number;
  /** The reader compares a snapshot with the one before, which must stay too. Java ignores this. */
  readonly keepsPrevious: boolean;
  /** When it was last saved, in milliseconds since 1970. */
  readonly modified: number;
}

/** A job holds such a consumer in a table while its checkpoint has a commit for it. */
export const WRITER_PREFIX = 'lochan-writer-';

const folderOf = (table: Table): string => `${table.paths.branchFolder}/consumer`;
const pathOf = (table: Table, id: string): string => childPath(folderOf(table), `consumer-${id}`);

export async function readConsumer(table: Table, id: string): Promise<Consumer | undefined> {
  const { store, environment } = table.context;
  const path = pathOf(table, id);
  let bytes = await store.read(path);
  // Java rewrites the file in place, so it is empty for a moment.
  if (bytes?.length === 0) bytes = await environment.sleep(200).then(() => store.read(path));
  const status = await store.status(path);
  if (!bytes || !status) return undefined;
  return decodeJson(bytes, `consumer ${path}`, (json) => ({
    id,
    nextSnapshot: json.number('nextSnapshot'),
    keepsPrevious: json.raw('keepsPrevious') === true,
    modified: status.modified,
  }));
}

/** Sorted by id. */
export async function readConsumers(table: Table): Promise<Consumer[]> {
  const ids = await listNames(table.context.store, folderOf(table), 'consumer-');
  return (await Promise.all(ids.map((id) => readConsumer(table, id)))).filter((consumer) => consumer !== undefined);
}

export async function saveConsumer(
  table: Table,
  id: string,
  nextSnapshot: number,
  { keepsPrevious = false } = {},
): Promise<void> {
  await table.context.store.replace(
    pathOf(table, id),
    encodeJson({ nextSnapshot, ...(keepsPrevious && { keepsPrevious }) }),
  );
}

export async function deleteConsumer(table: Table, id: string): Promise<void> {
  await table.context.store.delete(pathOf(table, id));
}
