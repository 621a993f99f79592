import type { Option } from '../../types/options.ts';

type Group = readonly [heading: string, options: Readonly<Record<string, Option<unknown>>>];

/** The table options that Lochan implements. */
export const declaredOptions: readonly Group[] = [
  // The reference lists the groups in this order, each under its heading.
];
