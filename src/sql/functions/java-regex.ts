// Java's regular expressions, rewritten for JavaScript and, where it can run them, for the engine's RE2.
import { LRUCache } from 'lru-cache';
import { unsupported } from '../../types/errors.ts';
import { characterRange, LINE_ENDS, property, SHORTHANDS } from './regex-classes.ts';

export interface Regex {
  /** Global, so use it with `matchAll`, `search` or `replace`, which keep no state in it. */
  readonly script: RegExp;
  /** For each of Java's groups, from 0 for the whole match: its number in `script`, and whether it can be empty. */
  readonly groups: readonly { readonly index: number; readonly mayBeEmpty: boolean }[];
  /** The pattern for RE2, which has the same groups. */
  readonly native: string | undefined;
  /** `native` agrees only on printable ASCII, as the pattern looks for line ends or word boundaries. */
  readonly asciiOnly: boolean;
}

const regexes = new LRUCache<string, { regex: Regex | undefined }>({
  max: 500,
  memoMethod(pattern) {
    try {
      return { regex: new Translator(pattern).translate() };
    } catch (error) {
      if (error instanceof SyntaxError) return { regex: undefined };
      throw error;
    }
  },
});

/** Undefined if the pattern is not valid. */
export function compileRegex(pattern: string): Regex | undefined {
  return regexes.memo(pattern).regex;
}

interface Piece {
  readonly source: string;
  readonly mayBeEmpty: boolean;
}

const ANYTHING = '\\u{0}-\\u{10ffff}';
const WORD = '[\\p{L}\\p{Nd}\\p{Mn}\\u{5f}]';
const WITHIN_CRLF = '(?<=\\r)\\n';

/** What JavaScript needs for Java's anchors, and what RE2 can use on printable ASCII. */
const ANCHORS = {
  end: [`(?=(?:\\r\\n|[${LINE_ENDS}])?$)(?!${WITHIN_CRLF})`, '$'],
  lineEnd: [`(?=[${LINE_ENDS}]|$)(?!${WITHIN_CRLF})`, undefined],
  lineStart: [`(?<=^|[${LINE_ENDS}])(?!$|${WITHIN_CRLF})`, undefined],
  b: [`(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`, '\\b'],
  B: [`(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`, '\\B'],
} as const;

const CONTROLS: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };
const MAX_NESTING = 100;
/** RE2 refuses repeats whose counts multiply to more. */
const MAX_NATIVE_REPEATS = 1000;

const set = (members: string): Piece => ({ source: `[${members}]`, mayBeEmpty: false });
const assertion = (source: string): Piece => ({ source, mayBeEmpty: true });

class Translator {
  private readonly pattern: string;
  private at = 0;
  private flags = '';
  private depth = 0;
  private captures = 0;
  private repeats = 1;
  private readonly groups = [{ index: 0, mayBeEmpty: false }];
  private readonly names = new Map<string, number>();
  private portable = true;
  private asciiOnly = false;

  constructor(pattern: string) {
    const quote = (text: string): string =>
      text.replace(/[^a-zA-Z]/gu, (c) => `\\x{${c.codePointAt(0)!.toString(16)}}`);
    this.pattern = pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (all, quoted?: string) =>
      quoted === undefined ? all : quote(quoted),
    );
  }

  translate(): Regex {
    const { source, mayBeEmpty } = this.alternatives();
    if (this.at < this.pattern.length) throw new SyntaxError();
    this.groups[0]!.mayBeEmpty = mayBeEmpty;
    // Atomic groups add captures, so groups are named here and numbered only now.
    const order = Array.from(source.matchAll(/\(\?<([ga]\d+)>/g), (match) => match[1]);
    const groups = this.groups.map((group, i) => ({ ...group, index: order.indexOf(`g${i}`) + 1 }));
    let native = source.replace(/\(\?<g\d+>/g, '(');
    for (const [script, simple] of Object.values(ANCHORS)) if (simple) native = native.replaceAll(script, () => simple);
    const portable = this.portable && this.repeats <= MAX_NATIVE_REPEATS && !/\\p\{\w{3}|\\p\{(LC|Cn|C)\}/.test(native);
    return {
      script: new RegExp(source, 'gv'),
      groups,
      native: portable ? native.replaceAll('\\u{', '\\x{') : undefined,
      asciiOnly: this.asciiOnly,
    };
  }

  /** Consumes what a sticky expression matches here. */
  private take(shape: RegExp): RegExpExecArray | null {
    shape.lastIndex = this.at;
    const match = shape.exec(this.pattern);
    if (match) this.at = shape.lastIndex;
    return match;
  }

  private need(shape: RegExp): RegExpExecArray {
    const match = this.take(shape);
    if (!match) throw new SyntaxError();
    return match;
  }

  private nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING)
      throw unsupported(`a regular expression nested more than ${MAX_NESTING} deep`, {
        remedy: 'use fewer groups within groups',
      });
    const result = read();
    this.depth--;
    return result;
  }

  private skipComments(): void {
    if (this.flags.includes('x')) this.take(/(?:[ \t-\r]|#.*)*/y);
  }

  private alternatives(): Piece {
    const branches: Piece[] = [];
    do {
      const pieces: Piece[] = [];
      for (this.skipComments(); !this.take(/(?=[|)]|$)/y); this.skipComments()) pieces.push(this.repeated(this.atom()));
      branches.push({
        source: pieces.map((piece) => piece.source).join(''),
        mayBeEmpty: pieces.every((piece) => piece.mayBeEmpty),
      });
    } while (this.take(/\|/y));
    return {
      source: branches.map((branch) => branch.source).join('|'),
      mayBeEmpty: branches.some((branch) => branch.mayBeEmpty),
    };
  }

  private repeated(piece: Piece): Piece {
    this.skipComments();
    const [, count, min, max, manner] = this.take(/([*+?]|\{(\d+)(?:,(\d*))?\})([?+]?)/y) ?? [];
    if (count === undefined) return piece;
    this.repeats *= Math.max(1, Number(max || min || 1));
    if (piece.mayBeEmpty) this.portable = false;
    const source = `(?:${piece.source})${count}${manner === '?' ? '?' : ''}`;
    const mayBeEmpty = piece.mayBeEmpty || count === '*' || count === '?' || Number(min) === 0;
    return { source: manner === '+' ? this.atomic(source) : source, mayBeEmpty };
  }

  /** JavaScript never backtracks into a look-ahead. */
  private atomic(source: string): string {
    this.portable = false;
    const name = `a${this.captures++}`;
    return `(?=(?<${name}>${source}))\\k<${name}>`;
  }

  private anchor(name: keyof typeof ANCHORS): Piece {
    if (ANCHORS[name][1]) this.asciiOnly = true;
    else this.portable = false;
    return assertion(ANCHORS[name][0]);
  }

  private atom(): Piece {
    if (this.take(/\(/y)) return this.nested(() => this.group());
    if (this.take(/\[/y)) return { source: this.characterClass(), mayBeEmpty: false };
    if (this.take(/\./y))
      return set(this.flags.includes('s') ? ANYTHING : `^${this.flags.includes('d') ? '\\n' : LINE_ENDS}`);
    if (this.take(/\^/y)) return this.flags.includes('m') ? this.anchor('lineStart') : assertion('^');
    if (this.take(/\$/y)) return this.anchor(this.flags.includes('m') ? 'lineEnd' : 'end');
    if (this.take(/[*+?{]/y)) throw new SyntaxError();
    const special = this.take(/\\([AzZbBRGX])/y)?.[1];
    if (special === 'A' || special === 'z') return assertion(special === 'A' ? '^' : '$');
    if (special === 'b' || special === 'B' || special === 'Z') return this.anchor(special === 'Z' ? 'end' : special);
    if (special === 'R') return { source: `(?:\\r\\n|[${SHORTHANDS.v}])`, mayBeEmpty: false };
    if (special) throw unsupported(`\\${special} in a regular expression`, { remedy: 'write the pattern without it' });
    const members = this.namedSet();
    if (members) return set(members);
    const reference = this.reference();
    if (reference) return reference;
    const code = this.character();
    return set(this.range(code, code));
  }

  private reference(): Piece | undefined {
    const [, name, first] = this.take(/\\(?:k<(\w+)>|([1-9]))/y) ?? [];
    if (name === undefined && first === undefined) return undefined;
    let group = name === undefined ? Number(first) : this.names.get(name);
    if (group === undefined) throw new SyntaxError();
    while (first && group * 10 + Number.parseInt(this.pattern[this.at]!, 10) < this.groups.length)
      group = group * 10 + Number(this.pattern[this.at++]);
    if (this.flags.includes('i'))
      throw unsupported('a back reference in a regular expression that ignores case', {
        remedy: 'drop the flag i, and match against LOWER of the text',
      });
    this.portable = false;
    return assertion(`\\k<g${group}>`);
  }

  private group(): Piece {
    const outer = this.flags;
    const [, on, off = '', scoped] = this.take(/\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])/y) ?? [];
    if (on?.includes('U'))
      throw unsupported('the flag U in a regular expression', { remedy: "name Unicode's classes, as in \\p{L}" });
    if (on !== undefined) this.flags = [...outer, ...on].filter((flag) => !off.includes(flag)).join('');
    if (scoped === ')') return assertion('');
    const kind = scoped ?? this.take(/\?(<?[=!]|>)/y)?.[1];
    const number = kind ? undefined : this.groups.push({ index: 0, mayBeEmpty: true }) - 1;
    const name = kind ? undefined : this.take(/\?<([a-zA-Z][a-zA-Z\d]*)>/y)?.[1];
    if (name) this.names.set(name, number!);
    const { source, mayBeEmpty } = this.alternatives();
    this.need(/\)/y);
    this.flags = outer;
    if (number !== undefined) this.groups[number]!.mayBeEmpty = mayBeEmpty;
    if (kind === '>') return { source: this.atomic(source), mayBeEmpty };
    const looks = kind !== undefined && kind !== ':';
    if (looks) this.portable = false;
    return { source: `(?${kind ?? `<g${number}>`}${source})`, mayBeEmpty: mayBeEmpty || looks };
  }

  /** What follows a `[`, up to its `]`. */
  private characterClass(): string {
    const negation = this.take(/\^/y) ? '^' : '';
    const operands = [''];
    // A `]` in first place is a member.
    do {
      if (this.take(/&&/y)) operands.push('');
      else operands[operands.length - 1] += this.classMember();
      this.skipComments();
    } while (!this.take(/\]/y));
    if (operands.length === 1) return `[${negation}${operands[0]}]`;
    this.portable = false;
    return `[${negation}${operands
      .filter(Boolean)
      .map((members) => `[${members}]`)
      .join('&&')}]`;
  }

  private classMember(): string {
    const named = this.namedSet();
    if (named && !named.startsWith('^')) return named;
    if (named || this.take(/\[/y)) {
      this.portable = false;
      return named ? `[${named}]` : this.nested(() => this.characterClass());
    }
    const low = this.character();
    return this.range(low, this.take(/-(?![\][])/y) ? this.character() : low);
  }

  private range(low: number, high: number): string {
    return characterRange(
      low,
      high,
      !this.flags.includes('i') ? 'none' : this.flags.includes('u') ? 'unicode' : 'ascii',
    );
  }

  /** An escape such as `\d` or `\P{Lu}`, as the inside of a class. */
  private namedSet(): string | undefined {
    const [, shorthand, p, long, short] = this.take(/\\(?:([dswhvDSWHV])|([pP])(?:\{([^}]*)\}|(\w)))/y) ?? [];
    const letter = shorthand ?? p;
    if (!letter) return undefined;
    const members = p ? property((long ?? short)!, this.flags.includes('i')) : SHORTHANDS[letter.toLowerCase()];
    if (!members) throw new SyntaxError();
    return (letter === letter.toLowerCase() ? '' : '^') + members;
  }

  private character(): number {
    if (!this.take(/\\/y)) return this.need(/./suy)[0].codePointAt(0)!;
    const pair = this.take(/u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})/iy);
    if (pair) return String.fromCharCode(Number(`0x${pair[1]}`), Number(`0x${pair[2]}`)).codePointAt(0)!;
    const hex = this.take(/x([\da-fA-F]{2})|x\{0*((?:10|[\da-fA-F])?[\da-fA-F]{1,4})\}|u([\da-fA-F]{4})/y);
    if (hex) return Number(`0x${hex[1] ?? hex[2] ?? hex[3]}`);
    const [, octal, control, letter, plain] = this.need(/0([0-3][0-7]{2}|[0-7]{1,2})|c(.)|([tnfrae])|([^a-zA-Z\d])/suy);
    if (octal) return Number.parseInt(octal, 8);
    return control ? control.charCodeAt(0) ^ 64 : letter ? CONTROLS[letter]! : plain!.codePointAt(0)!;
  }
}
