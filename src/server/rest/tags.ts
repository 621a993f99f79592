// Paimon 2's routes for tags. Paimon 1 writes the tags' files itself.

import { versionedSnapshot } from '../../format/snapshot.ts';
import { createTagIfAbsent, deleteTags } from '../../table/history/tags.ts';
import { instantOf } from '../../table/history/wall-clock.ts';
import { findTag, tagNames } from '../../table/log/tags.ts';
import { durationText } from '../../table/system/java-text.ts';
import { invalid } from '../../types/errors.ts';
import { optionTypes } from '../../types/options.ts';
import { type Route, TABLE } from './call.ts';
import { missing, taken } from './failure.ts';
import { page } from './paging.ts';
import { snapshotById, taggedSnapshot } from './snapshots.ts';

function retentionOf(text: string | undefined): number | undefined {
  const millis = text === undefined ? undefined : optionTypes.duration.parse(text);
  if (millis !== undefined || text === undefined) return millis;
  throw invalid(`'timeRetained' must be ${optionTypes.duration.expected}, not '${text}'`);
}

export const tagRoutes: readonly Route[] = [
  {
    method: 'GET',
    path: `${TABLE}/tags`,
    async handle(call) {
      const names = await tagNames(await call.table());
      return page(
        call,
        'tags',
        names.filter((name) => name.startsWith(call.query.tagNamePrefix ?? '')),
      );
    },
  },
  {
    method: 'POST',
    path: `${TABLE}/tags`,
    async handle(call) {
      const { name, id, retention } = call.body((json) => ({
        name: json.text('tagName'),
        id: json.optional('snapshotId', json.number),
        retention: retentionOf(json.optional('timeRetained', json.text)),
      }));
      const table = await call.table();
      const snapshot = id === undefined ? await table.recentSnapshot() : await snapshotById(table, id);
      if (!snapshot) throw missing('SNAPSHOT', 'LATEST');
      if (!(await createTagIfAbsent(table, name, snapshot, retention))) throw taken('TAG', name);
    },
  },
  {
    method: 'GET',
    path: `${TABLE}/tags/:tag`,
    async handle(call) {
      const tagName = call.parameter('tag');
      const tag = await findTag(await call.table(), tagName);
      if (!tag) throw missing('TAG', tagName);
      return {
        tagName,
        snapshot: versionedSnapshot(tag.snapshot),
        tagCreateTime: tag.createTime === undefined ? null : instantOf(tag.createTime),
        tagTimeRetained: tag.timeRetained === undefined ? null : durationText(tag.timeRetained),
      };
    },
  },
  {
    method: 'DELETE',
    path: `${TABLE}/tags/:tag`,
    async handle(call) {
      const [table, name] = [await call.table(), call.parameter('tag')];
      await taggedSnapshot(table, name);
      await deleteTags(table, [name]);
    },
  },
];
