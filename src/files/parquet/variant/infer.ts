// Works out what to shred from a sample. A wrong guess costs only speed, as what does not fit stays encoded.
import { type DataType, types } from '../../../types/data-type.ts';
import type { Options } from '../../../types/options.ts';
import { MOST_DIGITS, Primitive } from '../../../types/variant/encoding.ts';
import { VariantReader } from '../../../types/variant/reader.ts';
import { isShreddable, MOST_SHREDDED_ARRAYS, MOST_SHREDDED_DEPTH, variantOptions } from './options.ts';

const LONG_DIGITS = 18;

/** What was seen at one path. */
class Sightings {
  count = 0;
  readonly members = new Map<string, Sightings>();
  elements: Sightings | undefined;
  /** By kind of value. Integers and decimals are one kind. */
  readonly kinds = new Map<string, { count: number; readonly type: DataType }>();
  scale = 0;
  wholeDigits = 0;

  note(type: DataType): void {
    const seen = this.kinds.get(type.kind);
    if (seen) seen.count++;
    else this.kinds.set(type.kind, { count: 1, type });
  }

  /** The most frequent, so that a few odd values do not keep the others from a typed column. */
  get usual(): DataType {
    return [...this.kinds.values()].sort((left, right) => right.count - left.count)[0]?.type ?? types.variant;
  }
}

const OBJECT = types.row([]);
const ARRAY = types.array(types.variant);

export class ShapeInference {
  private readonly reader = new VariantReader();
  private readonly root = new Sightings();
  private readonly mostDepth: number;

  constructor(private readonly options: Options) {
    this.mostDepth = Math.min(MOST_SHREDDED_DEPTH, variantOptions.mostDepth.read(options));
  }

  observe(bytes: Buffer, start: number, length: number): void {
    this.visit(this.root, this.reader.open(bytes, start, length), 0, 0);
  }

  shape(): DataType {
    const least = this.root.count * variantOptions.leastShare.read(this.options);
    const candidates: { readonly seen: Sightings; readonly count: number }[] = [];
    // Parents come first, and count as no rarer than their members, so no field is chosen without its parent.
    const gather = (parent: Sightings, most: number): void => {
      const { kind } = parent.usual;
      if (kind === 'ARRAY' && parent.elements) gather(parent.elements, most);
      for (const [key, seen] of kind === 'ROW' ? parent.members : []) {
        if (seen.count < least || !isShreddable(key)) continue;
        candidates.push({ seen, count: Math.min(most, seen.count) });
        gather(seen, Math.min(most, seen.count));
      }
    };
    gather(this.root, this.root.count);
    candidates.sort((left, right) => right.count - left.count);
    const chosen = candidates.slice(0, variantOptions.mostFields.read(this.options));
    return shapeOf(this.root, new Set(chosen.map(({ seen }) => seen)));
  }

  private visit(seen: Sightings, at: number, depth: number, arrays: number): void {
    const { reader } = this;
    seen.count++;
    if (reader.isScalar(at)) {
      this.visitScalar(seen, at);
      return;
    }
    const isObject = reader.isObject(at);
    if (depth === this.mostDepth || (!isObject && arrays === MOST_SHREDDED_ARRAYS)) return;
    seen.note(isObject ? OBJECT : ARRAY);
    if (!isObject) seen.elements ??= new Sightings();
    for (let i = 0, count = reader.count(at); i < count; i++) {
      const key = isObject ? reader.key(at, i) : undefined;
      if (key !== undefined && !seen.members.has(key)) seen.members.set(key, new Sightings());
      const inner = key === undefined ? seen.elements! : seen.members.get(key)!;
      this.visit(inner, reader.child(at, i), depth + 1, arrays + Number(!isObject));
    }
  }

  private visitScalar(seen: Sightings, at: number): void {
    const { reader } = this;
    const primitive = reader.primitive(at);
    // Paimon has no typed columns for those after strings.
    if (primitive === Primitive.null || primitive > Primitive.string) return;
    const type = reader.type(at);
    const isExact = type.kind === 'BIGINT' || type.kind === 'DECIMAL';
    seen.note(isExact ? types.bigint : type);
    if (!isExact) return;
    const scale = type.kind === 'DECIMAL' ? type.scale : 0;
    seen.scale = Math.max(seen.scale, scale);
    const digits = String(reader.unscaled(at)).replace('-', '').length - scale;
    seen.wholeDigits = Math.max(seen.wholeDigits, type.kind === 'BIGINT' ? Math.min(digits, LONG_DIGITS) : digits);
  }
}

/** Types are wide and fields sorted, so that the files of a table tend to agree, and one scan can read them all. */
function shapeOf(seen: Sightings, chosen: ReadonlySet<Sightings>): DataType {
  const { usual, scale, wholeDigits } = seen;
  if (usual.kind === 'ARRAY') {
    const element = shapeOf(seen.elements!, chosen);
    return element.kind === 'VARIANT' ? element : types.array(element);
  }
  if (usual.kind === 'ROW') {
    const members = [...seen.members].filter(([, member]) => chosen.has(member));
    members.sort(([left], [right]) => (left < right ? -1 : 1));
    const fields = members.map(([name, member]) => ({ name, type: shapeOf(member, chosen) }));
    return fields.length > 0 ? types.row(fields) : types.variant;
  }
  if (usual.kind !== 'BIGINT' || (scale === 0 && wholeDigits <= LONG_DIGITS)) return usual;
  return types.decimal(scale + wholeDigits <= LONG_DIGITS ? LONG_DIGITS : MOST_DIGITS, scale);
}
