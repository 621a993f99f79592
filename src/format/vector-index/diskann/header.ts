// The header of Paimon's DiskANN file, which says where its seven sections lie.

import { asBuffer, bytesOf } from '../../../types/bytes/views.ts';
import { unsupported } from '../../../types/errors.ts';
import type { IndexBytes } from '../index-kind.ts';
import { METRICS, type Metric } from '../metric.ts';
import { damagedIndex } from '../sections.ts';

export const PAGE = 4096;
export const MAX_DIMENSION = 1024;
export const MAX_DEGREE = 1023;

const HEADER_SIZE = 256;
const MAGIC = 0x4e4e4144;
const VERSION = 1;
/** Nodes in breadth-first order, adaptive edge lists, codes, and the order of the row ids. */
const REQUIRED_FLAGS = 0b011101;
const [SEPARATE, INTERLEAVED] = [0b000010, 0b100000];
const [LOCATOR_SIZE, LOCATOR_ENCODING] = [4, 3];
const TABLE_START = 96;

export const SECTIONS = ['codebook', 'ids', 'codes', 'order', 'locators', 'pages', 'vectors'] as const;

export type SectionName = (typeof SECTIONS)[number];

export interface Layout {
  readonly dimension: number;
  readonly metric: Metric;
  readonly count: number;
  readonly entry: number;
  readonly degree: number;
  /** Of a code: how many parts it has, and the bits of each. */
  readonly parts: number;
  readonly bits: number;
  /** The bytes of one number of a stored vector: 2 or 4. */
  readonly numberSize: number;
  /** Each vector lies just before its node's edges. */
  readonly interleaved: boolean;
}

export interface Header extends Layout {
  readonly sections: Readonly<Record<SectionName, { readonly offset: number; readonly length: number }>>;
}

export const codeSize = ({ parts, bits }: Layout): number => Math.ceil((parts * bits) / 8);

export const recordSize = ({ dimension, numberSize }: Pick<Layout, 'dimension' | 'numberSize'>): number =>
  dimension * numberSize;

/** The whole file. `built` is kept for the record. */
export function withHeader(
  layout: Layout,
  built: { readonly width: number; readonly alpha: number; readonly seed: bigint },
  sections: Readonly<Record<SectionName, Uint8Array>>,
): Uint8Array[] {
  const header = Buffer.alloc(PAGE);
  const words = (offset: number, ...values: number[]): void => header.set(bytesOf(Uint32Array.from(values)), offset);
  const { dimension, metric, count, entry, degree, parts, bits, numberSize, interleaved } = layout;
  const flags = REQUIRED_FLAGS | (interleaved ? INTERLEAVED : SEPARATE);
  words(
    0,
    MAGIC,
    VERSION,
    HEADER_SIZE,
    flags,
    dimension,
    METRICS.indexOf(metric),
    count,
    0,
    entry,
    degree,
    built.width,
  );
  header.writeFloatLE(built.alpha, 44);
  header.writeBigUInt64LE(BigInt.asUintN(64, built.seed), 48);
  words(56, parts, bits, PAGE, LOCATOR_SIZE, LOCATOR_ENCODING, 4 / numberSize, recordSize(layout), SECTIONS.length);
  let offset = PAGE;
  const pieces = SECTIONS.flatMap((name, i) => {
    const gap = new Uint8Array(name === 'pages' ? -offset & (PAGE - 1) : 0);
    header.writeBigUInt64LE(BigInt(offset + gap.length), TABLE_START + 16 * i);
    header.writeBigUInt64LE(BigInt(sections[name].length), TABLE_START + 16 * i + 8);
    offset += gap.length + sections[name].length;
    return [gap, sections[name]];
  });
  header.writeBigUInt64LE(BigInt(offset), 88);
  return [header, ...pieces];
}

export async function readHeader(file: IndexBytes): Promise<Header> {
  const bytes = asBuffer(await file.read(0, HEADER_SIZE));
  const word = (offset: number): number => bytes.readUInt32LE(offset);
  const long = (offset: number): number => Number(bytes.readBigUInt64LE(offset));
  if (word(0) !== MAGIC) throw damagedIndex(file, 'its header is wrong');
  if (word(4) !== VERSION)
    throw unsupported(`version ${word(4)} of the vector index ${file.path}`, {
      remedy: 'drop it with sys.drop_global_index and build it again',
    });
  const places = SECTIONS.map((name, i) => [
    name,
    { offset: long(TABLE_START + 16 * i), length: long(TABLE_START + 16 * i + 8) },
  ]);
  const header: Header = {
    dimension: word(16),
    metric: METRICS[word(20)]!,
    count: long(24),
    entry: word(32),
    degree: word(36),
    parts: word(56),
    bits: word(60),
    numberSize: 4 / word(76),
    interleaved: word(12) === (REQUIRED_FLAGS | INTERLEAVED),
    sections: Object.fromEntries(places),
  };
  const { dimension, count, parts, sections, interleaved } = header;
  const checks = {
    flags: interleaved || word(12) === (REQUIRED_FLAGS | SEPARATE),
    metric: header.metric !== undefined,
    dimension: dimension <= MAX_DIMENSION && parts >= 1 && parts <= dimension,
    graph: header.entry < count && header.degree <= MAX_DEGREE,
    encoding: [4, 8].includes(header.bits) && [2, 4].includes(header.numberSize),
    'page layout': word(64) === PAGE && word(68) === LOCATOR_SIZE && word(72) === LOCATOR_ENCODING,
    length: long(88) === file.size,
    'table of sections':
      Object.values(sections).every(({ offset, length }) => offset + length <= file.size) &&
      sections.codes.length === count * codeSize(header) &&
      sections.vectors.length === (interleaved ? 0 : count * recordSize(header)),
  };
  const [flaw] = Object.entries(checks).find(([, holds]) => !holds) ?? [];
  if (flaw) throw damagedIndex(file, `its header has an impossible ${flaw}`);
  return header;
}
