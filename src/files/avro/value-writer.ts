// Columns, value by value, into Avro's records. One class serves every type, so that its call sites stay monomorphic.

import { type ByteSink, signedSize } from '../../types/bytes/sink.ts';
import { viewOf } from '../../types/bytes/views.ts';
import { childTypes, type DataType, isTimestamp } from '../../types/data-type.ts';
import { type Column, columnKind, wordsPerValue } from '../columns/column.ts';
import { divideTicks } from '../columns/ticks.ts';

enum Step {
  boolean,
  int,
  long,
  floating,
  decimal,
  bytes,
  list,
  row,
}

/** The branches of a union, as they are stored. */
enum Branch {
  null = 0,
  value = 2,
}

function stepOf(type: DataType): Step {
  const kind = columnKind(type);
  if (kind !== 'fixed') return { bytes: Step.bytes, list: Step.list, row: Step.row }[kind];
  if (type.kind === 'BOOLEAN') return Step.boolean;
  if (type.kind === 'DECIMAL') return Step.decimal;
  if (type.kind === 'FLOAT' || type.kind === 'DOUBLE') return Step.floating;
  return wordsPerValue(type) === 1 ? Step.int : Step.long;
}

export class ValueWriter {
  private readonly step: Step;
  private readonly width: number;
  private readonly children: readonly ValueWriter[];
  private present: Uint8Array | null = null;
  /** The values, or their offsets. */
  private words: Int32Array = new Int32Array();
  private bytes = viewOf(new Uint8Array());
  private slot = 0;
  private index = 0;

  constructor(
    private readonly type: DataType,
    private readonly isOptional: boolean,
  ) {
    this.step = stepOf(type);
    this.width = wordsPerValue(type);
    const isMap = type.kind === 'MAP' || type.kind === 'MULTISET';
    this.children = childTypes(type).map((child, i) => new ValueWriter(child, !isMap || i > 0));
  }

  /** `write` then gives its slots in turn. */
  start(column: Column): void {
    this.present = column.present;
    this.slot = this.index = 0;
    if (column.kind === 'fixed') {
      const inMillis = isTimestamp(this.type) && this.type.precision <= 3;
      this.words = inMillis ? divideTicks(column.words, 1000) : column.words;
    }
    if ('offsets' in column) this.words = column.offsets;
    if ('bytes' in column) this.bytes = viewOf(column.bytes);
    if ('children' in column) for (const [i, child] of this.children.entries()) child.start(column.children[i]!);
  }

  write(sink: ByteSink): void {
    if (this.isOptional) {
      const isNull = this.present !== null && this.present[this.slot++] === 0;
      sink.byte(isNull ? Branch.null : Branch.value);
      if (isNull) return;
    }
    const { words, width } = this;
    const index = this.index++;
    switch (this.step) {
      case Step.boolean:
        sink.byte(words[index]!);
        return;
      case Step.int:
        sink.zigzag(words[index]!);
        return;
      case Step.long:
        sink.zigzag(words[index * 2]!, words[index * 2 + 1]!);
        return;
      case Step.floating:
        for (let word = 0; word < width; word++) sink.littleEndian(words[index * width + word]!);
        return;
      case Step.decimal: {
        const size = signedSize(words, index * width, width);
        sink.zigzag(size);
        sink.bigEndian(words, index * width, size);
        return;
      }
      case Step.bytes: {
        const size = words[index + 1]! - words[index]!;
        sink.zigzag(size);
        sink.appendViewed(this.bytes, words[index]!, size);
        return;
      }
      case Step.list: {
        const count = words[index + 1]! - words[index]!;
        if (count > 0) sink.zigzag(count);
        for (let item = 0; item < count; item++) this.writeChildren(sink);
        sink.zigzag(0);
        return;
      }
      default:
        this.writeChildren(sink);
    }
  }

  private writeChildren(sink: ByteSink): void {
    const { children } = this;
    for (let i = 0; i < children.length; i++) children[i]!.write(sink);
  }
}
