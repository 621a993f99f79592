// A writer stalls until expiry has freed the id that it is about to create.
import './engine-calls.ts';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KINDS } from './kinds.ts';
import { onTable } from './scenario.ts';

const TABLE = '/lake/default.db/t';

for (const fault of [undefined, 'crash-after']) {
  for (const rivalWrites of [2, 3, 4]) {
    test(`its snapshot misleads nobody, after ${rivalWrites} other writes${fault ? ' and its death' : ''}`, () =>
      onTable(0, KINDS.append, 1, async (world, actors) => {
        const insert = (process) => actors.write(process, actors.newWrite('insert'));
        await world.run(() => insert(world.spawn('writer')));
        const [late, rival] = [world.spawn('late'), world.spawn('rival')];
        let [stalled, strayed] = [false, false];
        world.faultOf = ({ process, method, path }) => {
          if (process !== late) return undefined;
          if (method === 'write' && !stalled) [stalled, late.stalledUntil] = [true, world.now + 100_000];
          if (method !== 'createIfAbsent' || strayed) return undefined;
          strayed = !world.disk.status(path);
          // Hints are not synced, so they may be as old as this.
          world.disk.replace(`${TABLE}/snapshot/LATEST`, Buffer.from('1'));
          world.disk.replace(`${TABLE}/snapshot/EARLIEST`, Buffer.from('1'));
          return fault;
        };
        await world.run(
          () => insert(late),
          async () => {
            await rival.environment.sleep(1000);
            for (let i = 0; i < rivalWrites; i++) await insert(rival);
          },
        );
        assert.ok(strayed, 'the id was free');
      }));
  }
}
