// Finds each column's type and spelling. A guess comes from the first values; the engine then searches the whole file
// for values that contradict it, and those are added until none is left. A hopeful reading skips that search.
import { quoteText, selectList } from '../../engine/sql-text.ts';
import { type DataType, isFloating, isNumeric, isText, isTimestamp, typeName, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { decodeText, findRecord, type TextInput } from '../text/text-input.ts';
import { declaredSpellingsOf, FAMILIES, type Guess, guessesOf, TOTAL, wouldLose } from './guess.ts';
import type { Reading } from './incoming.ts';
import { meansNull, NULL_MARKS, readSpelled, SHORT_YEAR, type Spelling } from './spelling.ts';

/** A column, or a scalar inside a nested one. */
export interface Leaf {
  readonly name: string;
  /** Undefined if it is to be inferred. */
  readonly type: DataType | undefined;
  /** False for JSON's strings. */
  readonly mayBeNumbers: boolean;
  /** True for a key in CSV, where 1.1 and 1.10 may name two rows. */
  readonly mayBeCodes?: boolean;
  /** An expression: one of the leaf's texts in the record that meets the condition, or NULL. */
  find(condition: (text: string) => string): string;
}

export interface Leaves {
  readonly input: TextInput;
  /** Turns a query of records into the one that `Leaf.find` speaks of. */
  readonly prepare: (records: string) => string;
  readonly leaves: readonly Leaf[];
  /** Semicolons separate the fields, as they do where the comma is the decimal separator. */
  readonly continental: boolean;
}

interface Evidence {
  readonly leaf: Leaf;
  readonly texts: Set<string>;
  /** Undefined while there is no text; empty for STRING. */
  guesses: Guess[] | undefined;
  /** A text that looks like the others but is no value, such as 2024-02-30. */
  impossible?: string | undefined;
}

const SAMPLE_ROWS = 2048;
const LACKS_CENTURY = new RegExp(`^${SHORT_YEAR}$`, 'i');
const TEXT: Guess = { type: types.string, spelling: {} };

/** One guess per leaf. */
export async function settle(source: Leaves, reading: Reading): Promise<Guess[]> {
  const { decimalSeparator, dateOrder } = reading.options;
  const given = { decimal: decimalSeparator, dateOrder };
  const all = source.leaves.map((leaf): Evidence => ({ leaf, texts: new Set(), guesses: undefined }));
  let open = all.filter(({ leaf: { type } }) => !type || isNumeric(type) || isTimestamp(type) || type.kind === 'DATE');
  const isOpen = ({ guesses, impossible }: Evidence): boolean =>
    impossible === undefined && (reading.care === 'hopeful' ? (guesses?.length ?? 0) > 1 : guesses?.length !== 0);
  for (let first = true; open.length > 0; first = false, open = open.filter(isOpen)) {
    reading.work.step('checking the values');
    const found = await contradictions(source, open, first, reading);
    if (!first && found.every((texts) => texts.length === 0)) break;
    for (const [i, evidence] of open.entries()) learn(evidence, found[i]!, given);
  }
  const settled: Guess[] = [];
  for (const evidence of all) {
    const guess = await decide(evidence, all, source, reading);
    settled.push(guess);
    await refuseFractionalKey(evidence, guess, source, reading);
    const date = isText(guess.type) && [...evidence.texts].find((text) => LACKS_CENTURY.test(text));
    if (date)
      reading.warn(
        `${await located(date, evidence.leaf, source, reading)} does not name its century, so the column is STRING; for dates, save the file with years of four digits`,
      );
  }
  const empty = source.leaves.filter((_, i) => settled[i]!.empty).map(({ name }) => `'${name}'`);
  if (empty.length > 0)
    reading.warn(`no value shows the type of ${empty.join(', ')}, so STRING was chosen; --type changes that`);
  return settled;
}

async function refuseFractionalKey(
  { leaf, texts }: Evidence,
  { type, spelling }: Guess,
  source: Leaves,
  reading: Reading,
): Promise<void> {
  if (leaf.type || !leaf.mayBeCodes || !(isFloating(type) || (type.kind === 'DECIMAL' && type.scale > 0))) return;
  const example = [...texts].find((text) => text.includes(spelling.decimal ?? '.')) ?? [...texts][0]!;
  throw invalid(
    `${await located(example, leaf, source, reading)} may be a number, or a code in which 1.1 and 1.10 are two keys; choose with --type ${leaf.name}=STRING or --type ${leaf.name}='${typeName(type)}'`,
  );
}

async function contradictions(
  source: Leaves,
  open: readonly Evidence[],
  sampling: boolean,
  reading: Reading,
): Promise<string[][]> {
  const { work, options, context } = reading;
  const isValue = (text: string | null): boolean =>
    text !== null && !options.nulls?.includes(text) && !NULL_MARKS.includes(text.trim().toLowerCase());
  const searches = open.map(({ leaf, guesses }) =>
    leaf.find((text) => {
      if (sampling) return 'true';
      const misfits = guesses?.map((guess) => {
        const unread = `(${readSpelled(text, guess.type, guess.spelling, context)}) IS NULL`;
        return leaf.type ? unread : `${unread} OR ${wouldLose(text, guess)}`;
      });
      return `CASE WHEN ${misfits?.join(' OR ') ?? true} THEN NOT ${meansNull(text, types.null, options.nulls)} END`;
    }),
  );
  const sql = decodeText(work, source.input, (records) => {
    const rows = source.prepare(sampling ? `SELECT * FROM (${records}) LIMIT ${SAMPLE_ROWS}` : records);
    const found = `SELECT ${selectList(searches)} FROM (${rows})`;
    if (sampling) return found;
    return `SELECT * FROM (${found}) WHERE coalesce(${open.map((_, i) => `c${i}`)}) IS NOT NULL LIMIT ${SAMPLE_ROWS}`;
  });
  const rows = await work.rows(
    sql,
    open.map(() => types.string),
  );
  return open.map((_, i) => rows.flatMap((row) => (isValue(row[i] as string | null) ? (row[i] as string).trim() : [])));
}

function learn(evidence: Evidence, found: readonly string[], given: Spelling): void {
  if (found.length === 0) return;
  const { leaf, texts, guesses: before } = evidence;
  const known = texts.size;
  for (const text of found) texts.add(text);
  const { type } = leaf;
  evidence.guesses = type
    ? declaredSpellingsOf([...texts], type, given).map((spelling) => ({ type, spelling }))
    : guessesOf([...texts], given, leaf.mayBeNumbers);
  if (texts.size === known || JSON.stringify(evidence.guesses) === JSON.stringify(before))
    evidence.impossible = found[0];
}

/** Such as `orders.csv, line 7: column 'fare': 'free'`. */
async function located(value: string, leaf: Leaf, { input, prepare }: Leaves, { work }: Reading): Promise<string> {
  const holds = leaf.find(
    (text) =>
      `contains(${text}, ${quoteText(value)}) AND regexp_replace(${text}, '^[\\s\\pZ]+|[\\s\\pZ]+$', '', 'g') = ${quoteText(value)}`,
  );
  const place = await findRecord(
    work,
    input,
    (records) => `SELECT * FROM (${prepare(records)}) WHERE ${holds} IS NOT NULL`,
  );
  return `${place}: column '${leaf.name}': '${value.slice(0, 80)}'`;
}

async function decide(evidence: Evidence, all: readonly Evidence[], source: Leaves, reading: Reading): Promise<Guess> {
  const { leaf, guesses, impossible } = evidence;
  const texts = [...evidence.texts];
  const about = (value: string): Promise<string> => located(value, leaf, source, reading);
  const { decimalSeparator: decimal, dateOrder } = reading.options;
  if (!guesses) return leaf.type ? { type: leaf.type, spelling: { decimal, dateOrder } } : { ...TEXT, empty: true };
  // Reading a column of a known type reports the impossible value.
  if (guesses.length === 1 ? leaf.type || impossible === undefined : leaf.type && impossible !== undefined)
    return guesses[0]!;
  if (guesses.length === 0 || impossible !== undefined) {
    const [family, isMember] =
      Object.entries(FAMILIES).find(([, test]) => texts.filter(test).length * 2 >= texts.length) ?? [];
    const odd = impossible ?? (isMember && texts.find((text) => !isMember(text)));
    if (family && odd && TOTAL.test(odd)) {
      throw invalid(
        `${await about(odd)} starts a row of totals; remove that row, or keep it with --type ${leaf.name}=STRING`,
      );
    }
    if (odd !== undefined && family && (leaf.mayBeNumbers || family === 'dates')) {
      const hint = FAMILIES.numbers(odd) && odd === impossible ? ' (has it a no-break space beside it?)' : '';
      reading.warn(
        `${await about(odd)} is unlike the ${family} around it${hint}, so the column is STRING; --null or --type changes that`,
      );
    }
    return TEXT;
  }
  const chosen = byNeighbours(guesses, all, source);
  if (chosen) return chosen;
  if (isNumeric(guesses[0]!.type)) {
    const example = await about(texts.find((text) => /[.,]/.test(text))!);
    throw invalid(
      `${example} may have a decimal separator or one for thousands; choose with --decimal-separator . or ,`,
    );
  }
  const example = await about(texts.find((text) => /^\d\d?\D/.test(text))!);
  throw invalid(`${example} may have its day or its month first; choose with --date-order dmy or mdy`);
}

/** One file has one way to write numbers, and one to write dates. */
function byNeighbours(guesses: readonly Guess[], all: readonly Evidence[], { continental }: Leaves): Guess | undefined {
  const numeric = isNumeric(guesses[0]!.type);
  const wayOf = ({ spelling }: Guess): string | undefined => (numeric ? (spelling.decimal ?? '.') : spelling.dateOrder);
  const ways = new Set(
    all.flatMap(({ guesses: [only, other] = [], texts }) => {
      const shows =
        only &&
        !other &&
        isNumeric(only.type) === numeric &&
        (!numeric || [...texts].some((text) => /[.,]/.test(text)));
      return (shows && wayOf(only)) || [];
    }),
  );
  if (ways.size === 1) return guesses.find((guess) => ways.has(wayOf(guess)!));
  // Where commas separate fields, 1.234 is what it is in SQL. That does not hold for 1.234 €.
  return numeric && !continental ? guesses.find(({ spelling }) => !spelling.decimal && !spelling.currency) : undefined;
}
