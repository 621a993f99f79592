// Puts stored nodes together again, whoever took them apart.
import { ByteValues } from '../../../engine/byte-values.ts';
import { type Vector, valueWidth } from '../../../engine/vector.ts';
import { type DataType, isText, type TypeOf } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import { VariantBuilder } from '../../../types/variant/builder.ts';
import { malformed, Primitive, type VariantPath } from '../../../types/variant/encoding.ts';
import { detached } from '../../../types/variant/extract.ts';
import { VariantReader } from '../../../types/variant/reader.ts';
import { TYPED, VALUE } from './layout.ts';

const reader = new VariantReader();
const builder = new VariantBuilder();

/** Pushes a row's value onto the builder. False if it has none. */
type Push = (row: number) => boolean;

/** Opens a row of a `value` column under the metadata of the variant in hand. */
type Open = (values: ByteValues, row: number) => number;

/** The metadata is only looked at if some value needs it. */
function opener(metadata: ByteValues): { open: Open; moveTo(row: number): void } {
  let current = 0;
  let loaded = -1;
  return {
    moveTo: (row) => {
      current = row;
    },
    open({ buffers, starts, lengths }, row) {
      if (loaded !== current) {
        const [bytes, start] = [metadata.buffers[current], metadata.starts[current]!];
        if (!bytes) throw malformed('it has no metadata');
        reader.dictionary.load(bytes, start, start + metadata.lengths[current]!);
        loaded = current;
      }
      return reader.openValue(buffers[row]!, starts[row]!, lengths[row]!);
    },
  };
}

/** Each node as a canonical variant. One without any value is NULL, unless it `isWhole`: then it is JSON's null. */
export function assemble(metadata: Vector, nodes: Vector, layout: DataType, isWhole: boolean): Datum[] {
  const { open, moveTo } = opener(new ByteValues(metadata));
  const push = nodePusher(nodes, layout, open);
  return Array.from({ length: nodes.length }, (_, row) => {
    if (metadata.isNull(row)) return null;
    moveTo(row);
    builder.begin();
    return push(row) || (isWhole && pushNull()) ? builder.finish(true) : null;
  });
}

/** What lies at the path in each encoded value. */
export function extractEncoded(metadata: Vector, encoded: Vector, path: VariantPath): Datum[] {
  const { open, moveTo } = opener(new ByteValues(metadata));
  const values = new ByteValues(encoded);
  return Array.from(values.buffers, (bytes, row) => {
    moveTo(row);
    return bytes ? detached(reader, reader.follow(open(values, row), path)) : null;
  });
}

function pushNull(): true {
  builder.scalars.primitive(Primitive.null);
  builder.scalar();
  return true;
}

/** A vector's own type will not do: functions are shared between layouts that differ only in names. */
function nodePusher(nodes: Vector, type: DataType, open: Open): Push {
  if (type.kind !== 'ROW') throw malformed('a shredded field is no group');
  const children = nodes.children();
  const positionOf = (name: string): number => type.fields.findIndex((field) => field.name === name);
  const [encoded, typed] = [children[positionOf(VALUE)], children[positionOf(TYPED)]];
  const values = encoded && new ByteValues(encoded);
  const pushTyped = typed && typedPusher(typed, type.fields[positionOf(TYPED)]!.type, values, open);
  return (row) => {
    if (pushTyped && !typed.isNull(row)) pushTyped(row);
    else if (values?.buffers[row]) builder.copy(reader, open(values, row));
    else return false;
    return true;
  };
}

function typedPusher(typed: Vector, type: DataType, others: ByteValues | undefined, open: Open): (row: number) => void {
  if (type.kind === 'ROW') return objectPusher(typed, type, others, open);
  if (type.kind === 'MAP') throw malformed('a shredded field is a map');
  if (type.kind === 'ARRAY') {
    const pushElement = nodePusher(typed.children()[0]!, type.element, open);
    const spans = typed.view(Uint32Array);
    return (row) => {
      const mark = builder.mark();
      for (let i = spans[row * 4]!, end = i + spans[row * 4 + 2]!; i < end; i++) if (!pushElement(i)) pushNull();
      builder.array(mark);
    };
  }
  const write = scalarWriter(typed, type);
  return (row) => {
    write(row);
    builder.scalar();
  };
}

function scalarWriter(typed: Vector, type: DataType): (row: number) => void {
  const { scalars } = builder;
  if (isText(type)) {
    const { buffers, starts, lengths } = new ByteValues(typed);
    return (row) => scalars.utf8(buffers[row]!, starts[row]!, lengths[row]!);
  }
  if (type.kind === 'BIGINT' || (type.kind === 'DECIMAL' && valueWidth(type) === 8)) {
    const [words, longs] = [typed.view(Int32Array), typed.view(BigInt64Array)];
    const scale = type.kind === 'DECIMAL' ? type.scale : 0;
    // A bigint is slow, and most numbers need none.
    return (row) => scalars.exact(words[row * 2]! >> 31 === words[row * 2 + 1] ? words[row * 2]! : longs[row]!, scale);
  }
  const values = typed.values();
  return (row) => scalars.datum(values[row]!, type);
}

function objectPusher(
  typed: Vector,
  { fields }: TypeOf<'ROW'>,
  others: ByteValues | undefined,
  open: Open,
): (row: number) => void {
  const members = typed.children().map((member, i) => nodePusher(member, fields[i]!.type, open));
  return (row) => {
    const mark = builder.mark();
    if (others?.buffers[row]) {
      const at = open(others, row);
      if (!reader.isObject(at)) throw malformed('it is both an object and something else');
      for (let i = 0, count = reader.count(at); i < count; i++) {
        builder.copy(reader, reader.child(at, i));
        builder.name(reader.key(at, i));
      }
    }
    for (let i = 0; i < members.length; i++) if (members[i]!(row)) builder.name(fields[i]!.name);
    builder.object(mark);
  };
}
