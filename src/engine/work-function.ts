import { types } from '../types/data-type.ts';
import { invariant } from '../types/errors.ts';
import type { EngineFunction, Work } from './work.ts';

const closures = new Map<number, EngineFunction['compute']>();
let nextId = 0;

/**
 * A JavaScript function that lasts as long as the work, so it may hold on to the work's data. The engine cannot
 * forget a function, so all those of one signature share one that takes their number first.
 */
export function workFunction(work: Work, definition: Omit<EngineFunction, 'key'>): (...args: string[]) => string {
  const id = nextId++ | 0;
  closures.set(id, definition.compute);
  work.defer(() => void closures.delete(id));
  const name = work.function({
    key: `work function, volatile: ${definition.volatile === true}`,
    parameters: [types.int, ...definition.parameters],
    returns: definition.returns,
    volatile: definition.volatile === true,
    compute: dispatch,
  });
  return (...args) => `${name}(${[`CAST(${id} AS INTEGER)`, ...args].join(', ')})`;
}

const dispatch: EngineFunction['compute'] = ([ids, ...vectors], length) => {
  const compute = length === 0 ? () => [] : closures.get(ids!.view(Int32Array)[0]!);
  invariant(compute, 'a function is called only while its work lasts');
  return compute(vectors, length);
};
