// In a key, a zero date becomes the start of 1970. Either may be there, but with both, two rows could become one.
import { invalid } from '../../../types/errors.ts';

/** Which of the two a key column has had. */
export type EpochKey = Readonly<{ database: string; name: string; column: string; isZero: boolean }>;

/** Hears of each value of one column that is given as the start of 1970. */
export type EpochListener = (isZero: boolean) => void;

export class EpochKeys {
  seen: readonly EpochKey[] = [];

  listener({ database, name }: Pick<EpochKey, 'database' | 'name'>, column: string): EpochListener {
    let known: EpochKey | undefined;
    return (isZero) => {
      known ??= this.seen.find((key) => key.database === database && key.name === name && key.column === column);
      if (!known) this.seen = [...this.seen, { database, name, column, isZero }];
      else if (known.isZero !== isZero) {
        throw invalid(
          `the key column '${column}' has had both 0000-00-00 and 1970-01-01, which are one value in the lake; ` +
            'replace either with another date, and copy the table afresh',
        );
      }
    };
  }
}
