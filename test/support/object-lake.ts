import { after } from 'node:test';
import { Engine } from '../../src/engine/engine.ts';
import { Lake } from '../../src/library/lake.ts';
import { openConnection, Session } from '../../src/session/session.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { scratchFolder } from './folders.ts';
import { BUCKET } from './object-store.ts';

/** Gives a function that opens a lake on `Objects`, with the arguments of their `store`. All share one engine. */
export function objectLakes(engineOptions = {}) {
  const [engine, home] = [new Engine(engineOptions), scratchFolder()];
  after(() => engine.close());
  return (objects, before = undefined, cache = undefined) => {
    const parts = { engine, store: new LocalStore(), environment: systemEnvironment, home, print: () => undefined };
    const reach = { store: objects.store(before, cache), options: {} };
    return new Lake(new Session(openConnection({ ...parts, warehouse: `${BUCKET}/lake`, reach })), home, {});
  };
}
