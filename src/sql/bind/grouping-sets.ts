import type { Expression, Grouping } from '../parse/ast.ts';
import { enforce, limits } from '../parse/limits.ts';

type KeyList = readonly Expression[];

/** The grouping sets of a GROUP BY list: one for each way to pick a set from each of its items. */
export function groupingSets(groupings: readonly Grouping[]): KeyList[] {
  return product(groupings.map(setsOf));
}

function product(factors: readonly (readonly KeyList[])[]): KeyList[] {
  enforce(
    limits.groupingSets,
    factors.reduce((count, sets) => count * sets.length, 1),
  );
  return factors.reduce<KeyList[]>(
    (sets, choices) => sets.flatMap((set) => choices.map((choice) => [...set, ...choice])),
    [[]],
  );
}

function setsOf(grouping: Grouping): KeyList[] {
  switch (grouping.kind) {
    case 'keys':
      return [grouping.keys];
    case 'sets':
      return grouping.sets.reduce<KeyList[]>((sets, each) => {
        enforce(limits.groupingSets, sets.length);
        return sets.concat(setsOf(each));
      }, []);
    case 'cube':
      return product(grouping.units.map((unit) => [unit, []]));
    case 'rollup':
      enforce(limits.groupingSets, grouping.units.length);
      return [...grouping.units.map((_, i, units) => units.slice(0, units.length - i).flat()), []];
  }
}
