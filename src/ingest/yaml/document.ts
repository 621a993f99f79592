// A YAML file as blocks of settings that know their places. Every value is text, so that `0123` and `no` stay as written.
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml';
import { rethrowAt } from '../../sql/bind/resolve-names.ts';
import { invalid, type Position } from '../../types/errors.ts';

const MAX_LENGTH = 2 ** 20;
/** Aliases can make a short file long. */
const MAX_SETTINGS = 200_000;

export interface Text {
  readonly text: string;
  /** Where the text begins. */
  readonly at: Position;
}

/** A key with its value, which is read in the form that the key asks for. */
export interface Setting {
  readonly key: string;
  readonly at: Position;
  /** Nothing follows the colon. */
  readonly isBlank: boolean;
  text(): Text;
  /** A list, or one text with commas. */
  texts(): Text[];
  block(): Setting[];
  blocks(): Setting[];
}

/** Runs `read`, and gives its error the place unless it has one. */
export function at<T>(position: Position, read: () => T): T {
  try {
    return read();
  } catch (error) {
    return rethrowAt(error, position);
  }
}

const QUOTE = 'put the value in single quotes';
const WILDCARD = String.raw`a value that starts with * is an alias in YAML; write the wildcard as \*, or ${QUOTE}`;

/** The library's messages may quote a value, which may be a password. */
const PROBLEMS: Partial<Record<YAMLError['code'], string>> = {
  BAD_ALIAS: WILDCARD,
  BAD_DQ_ESCAPE: `a backslash within double quotes begins an escape; ${QUOTE}`,
  BAD_SCALAR_START: `a value cannot start with this character in YAML; ${QUOTE}`,
  BLOCK_AS_IMPLICIT_KEY: `either the next line is indented too far, or this value holds ': '; if so, ${QUOTE}`,
  DUPLICATE_KEY: 'this key is given twice; remove one',
  MULTILINE_IMPLICIT_KEY: 'each key needs a colon after it, and then an ordinary space',
  MULTIPLE_DOCS: 'a file holds one pipeline; remove the --- and what follows it',
  RESOURCE_EXHAUSTION: 'this is nested too deeply',
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
  TAG_RESOLVE_FAILED: `a value that starts with ! is a tag in YAML; ${QUOTE}`,
  UNEXPECTED_TOKEN: `this is not valid YAML; check the indentation, or ${QUOTE}`,
};

const LAST_SEPARATOR = /(?<=\n)---\s*$/;
/** A web page or a word processor puts these in. YAML takes them for parts of a key or a value. */
const PASTED: readonly (readonly [pattern: RegExp, problem: string])[] = [
  [/^```/m, 'this line is Markdown, not YAML; remove it'],
  [
    /^ *[\u00a0\u3000][ \u00a0\u3000]*(?:- )?[\w.-]+:(?: |$)/m,
    'this line is indented with no-break or wide spaces; use ordinary ones',
  ],
];

export function readYaml(source: string): Setting {
  if (source.length > MAX_LENGTH) throw invalid(`a pipeline may be ${MAX_LENGTH} characters long at most`);
  const lineCounter = new LineCounter();
  const document = parseDocument(source.replace(LAST_SEPARATOR, ''), {
    schema: 'failsafe',
    lineCounter,
    prettyErrors: false,
  });
  const place = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  for (const [pattern, problem] of PASTED) {
    const offset = source.search(pattern);
    if (offset >= 0) throw invalid(problem, { position: place(offset) });
  }
  const [problem] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  if (problem) {
    const message = PROBLEMS[problem.code] ?? `this is not valid YAML: ${problem.message.split(': ')[0]}`;
    throw invalid(message, { position: place(problem.pos[0]) });
  }
  let count = 0;

  function setting(key: string, keyAt: Position, written: unknown): Setting {
    if (++count > MAX_SETTINGS)
      throw invalid(`a pipeline may have ${MAX_SETTINGS} settings at most`, { position: keyAt });
    const node = isAlias(written) ? written.resolve(document) : written;
    if (isAlias(written) && !node) throw invalid(WILDCARD, { position: place(written.range![0]) });
    const refuse = (form: string): Error =>
      invalid(`${key ? `'${key}'` : 'a pipeline'} must be ${form}`, { position: keyAt });
    const items = (): Setting[] | undefined =>
      isSeq(node) ? node.items.map((item) => setting(key, place(startOf(item)), item)) : undefined;
    const isBlank = !node || (isScalar(node) && node.type === 'PLAIN' && !node.value);
    const text = (): Text => {
      if (isBlank && isScalar(written) && written.anchor)
        throw refuse(`a value, and & starts an anchor in YAML; ${QUOTE}`);
      if (isBlank) return { text: '', at: keyAt };
      if (!isScalar(node))
        throw refuse(
          isMap(node) ? "one value; write a nested key with dots, as in 'a.b: value'" : `one value; ${QUOTE}`,
        );
      if (node.type === 'PLAIN' && /^[‘“].*[’”]$/.test(String(node.value)))
        throw refuse(`in straight quotes, not typographic ones; if those belong to it, ${QUOTE}`);
      const { line, column } = place(startOf(node));
      const isBlock = node.type!.startsWith('BLOCK');
      return {
        text: String(node.value),
        at: isBlock
          ? { line: line + 1, column: keyAt.column + 2 }
          : { line, column: column + Number(node.type !== 'PLAIN') },
      };
    };
    const block = (depth = 0): Setting[] => {
      if (isBlank) return [];
      if (!isMap(node)) throw refuse("a block of 'key: value' lines, with a space after each colon");
      const own = node.items.map((pair) =>
        setting(isScalar(pair.key) ? String(pair.key.value) : '?', place(startOf(pair.key)), pair.value),
      );
      const merged = own.flatMap((each) =>
        each.key === '<<' && depth < 8 ? (each.block as typeof block)(depth + 1) : [],
      );
      return [
        ...new Map([...merged, ...own].flatMap((each) => (each.key === '<<' ? [] : [[each.key, each]]))).values(),
      ];
    };
    return {
      key,
      at: keyAt,
      isBlank,
      text,
      block,
      texts: () =>
        items()?.map((item) => item.text()) ??
        text()
          .text.split(',')
          .flatMap((part) => (part.trim() ? { ...text(), text: part.trim() } : [])),
      blocks() {
        const rules = isBlank ? [] : items();
        if (!rules) throw refuse("a list, in which each rule begins with '- '");
        return rules;
      },
    };
  }
  return setting('', place(0), document.contents);
}

const startOf = (node: unknown): number => (node as { range?: readonly number[] } | null)?.range?.[0] ?? 0;
