import { LocalStore } from '../../src/storage/local-store.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { engine } from './engine.ts';

export const hostOf = (store = new LocalStore()) => ({ engine, store, environment: systemEnvironment });

const WRITES = ['createIfAbsent', 'replace', 'write', 'adopt', 'delete'];

/** A local store that asks `intercept(method, firstArgument)` before each call that changes something. */
export function interceptedStore(intercept) {
  const store = new LocalStore();
  for (const method of WRITES) {
    const original = store[method].bind(store);
    store[method] = async (...args) => {
      await intercept(method, args[0]);
      return original(...args);
    };
  }
  return store;
}
