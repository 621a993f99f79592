import { JavaRandom } from '../../src/sql/functions/java-random.ts';
import { AGGREGATE_FORMS, CAST_TARGETS, FAMILIES, FORMS } from './expression-forms.ts';
import { COLUMNS, columnName, typedValue } from './expression-values.ts';

/** Makes expressions over the table `edges`. One seed always gives the same ones. */
export class ExpressionGenerator {
  private readonly random: JavaRandom;

  constructor(seed: number) {
    this.random = new JavaRandom(BigInt(seed));
  }

  readonly shuffle = <T>(items: readonly T[]): T[] =>
    items
      .map((item) => ({ item, rank: this.random.nextDouble() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);

  /** One expression of every scalar form, with operands nested up to `depth`. */
  scalars(depth: number): string[] {
    return Object.values(FORMS).flatMap((forms) => forms.map((form) => this.expand(form, depth)));
  }

  aggregates(): string[] {
    return AGGREGATE_FORMS.map((form) => this.expand(form, -1));
  }

  /** Every column to every type. */
  casts(): string[] {
    return Object.keys(COLUMNS).flatMap((name) =>
      CAST_TARGETS.map((type) => `TRY_CAST(${columnName(name)} AS ${type})`),
    );
  }

  private pick<T>(items: readonly T[]): T {
    return items[this.random.nextInt(items.length)]!;
  }

  private expand(form: string, depth: number): string {
    // Escaped characters hide in the private use area while the choices are made, innermost first.
    let text = form.replace(/\\([<>|])/g, (_, sign: string) => String.fromCharCode(0xe000 + sign.charCodeAt(0)));
    while (text.includes('<'))
      text = text.replace(/<([^<>]*)>/g, (_, choices: string) => this.pick(choices.split('|')));
    return text
      .replace(/[\ue000-\ue0ff]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) - 0xe000))
      .replace(/\{(\w+)\}|~([^~]*)~/g, (_, kind?: string, braced?: string) =>
        kind ? this.operand(kind, depth) : `{${braced}}`,
      );
  }

  /** Below depth 0 an operand is always a column. */
  private operand(kind: string, depth: number): string {
    if (depth > 0 && FORMS[kind] && this.random.nextInt(2) === 0) return this.expand(this.pick(FORMS[kind]), depth - 1);
    if (FAMILIES[kind]) return this.operand(this.pick(FAMILIES[kind]), depth);
    const [type, values] = COLUMNS[kind]!;
    return depth >= 0 && this.random.nextInt(8) === 0 ? typedValue(this.pick(values), type) : columnName(kind);
  }
}
