// The condition by which a scan leaves out the rows that masks hide.
import { CHUNK_ROWS } from '../../engine/native.ts';
import { literal } from '../../engine/sql-text.ts';
import { NEEDS_OPTIMIZER } from '../../engine/wide-query.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { types } from '../../types/data-type.ts';
import type { Mask } from './masks.ts';

export interface MaskedFile {
  readonly rowCount: number;
  readonly mask: Mask | undefined;
}

/** The engine copies a constant once for every vector, so masks go to it in pieces of at most this size. */
const PIECE_BYTES = 2 ** 16;
/** The engine holds several copies of all constants while it plans. */
const CONSTANTS_SHARE = 1 / 64;
const MAX_CONSTANT_BYTES = 2 ** 25;
/** Parsing more than this costs more than a call does. */
const MAX_LITERAL_BYTES = 2 ** 11;

/** The engine copies them before the next call. */
const answers = new Uint8Array(CHUNK_ROWS);

/** A condition that holds from some value of a column on, up to the next branch's. */
interface Branch {
  readonly from: number;
  readonly sql: string;
}

/**
 * A condition on records, by their `file` and `pos`, that holds for those not hidden. A function has to wait for the
 * main thread at every vector, so a scan that `readsAll` takes the masks along as constants.
 */
export function unmasked(work: Work, files: readonly MaskedFile[], readsAll: boolean): string {
  const masks = files.map(({ mask }) => mask);
  const size = masks.reduce((sum, mask) => sum + (mask?.length ?? 0), 0);
  if (size <= (readsAll ? Math.min(MAX_CONSTANT_BYTES, work.memory * CONSTANTS_SHARE) : MAX_LITERAL_BYTES))
    return choice('file', fileBranches(work, files));
  const call = workFunction(work, {
    parameters: [types.int, types.bigint],
    returns: types.boolean,
    compute: ([indexes, positions]) => shown(masks, indexes!.view(Int32Array), positions!.view(Int32Array)),
  });
  return call('file', 'pos');
}

/** Neighbouring small files share a piece, in which each takes as much room as the largest. */
function fileBranches(work: Work, files: readonly MaskedFile[]): Branch[] {
  const bytesAt = (index: number): number => Math.ceil(files[index]!.rowCount / 8);
  const branches: Branch[] = [];
  for (let from = 0, end = 1; from < files.length; from = end++) {
    const { mask } = files[from]!;
    if (!mask) {
      while (end < files.length && !files[end]!.mask) end++;
      branches.push({ from, sql: 'true' });
      continue;
    }
    let stride = bytesAt(from);
    const fits = (): boolean => Math.max(stride, bytesAt(end)) * (end + 1 - from) <= PIECE_BYTES;
    for (; end < files.length && fits(); end++) stride = Math.max(stride, bytesAt(end));
    if (end === from + 1) {
      branches.push({ from, sql: choice('pos', positionBranches(work, mask)) });
      continue;
    }
    const piece = new Uint8Array(stride * (end - from));
    for (let i = from; i < end; i++) piece.set(files[i]!.mask ?? [], (i - from) * stride);
    branches.push({ from, sql: isClear(work, piece, `(file - ${from}) * ${stride * 8} + pos::INTEGER`) });
  }
  return branches;
}

function positionBranches(work: Work, mask: Mask): Branch[] {
  return Array.from({ length: Math.ceil(mask.length / PIECE_BYTES) }, (_, i) => {
    const from = i * PIECE_BYTES * 8;
    const piece = mask.subarray(i * PIECE_BYTES, (i + 1) * PIECE_BYTES);
    return { from, sql: isClear(work, piece, from === 0 ? 'pos::INTEGER' : `(pos - ${from})::INTEGER`) };
  });
}

/** A vector holds neighbouring rows of one file, and so as a rule meets only one branch's constant. */
function choice(column: string, branches: readonly Branch[]): string {
  if (branches.length <= 1) return branches[0]?.sql ?? 'true';
  const half = branches.length >>> 1;
  const [lower, upper] = [choice(column, branches.slice(0, half)), choice(column, branches.slice(half))];
  return lower === upper ? lower : `CASE WHEN ${column} < ${branches[half]!.from} THEN ${lower} ELSE ${upper} END`;
}

function isClear(work: Work, piece: Mask, index: string): string {
  if (piece.every((bits) => bits === 0)) return 'true';
  return `get_bit(${constantOf(work, piece)}::BIT, ${index}) = 0`;
}

/** The optimizer calls a function of constants once, and puts its result in the plan. */
function constantOf(work: Work, piece: Mask): string {
  if (piece.length <= MAX_LITERAL_BYTES) return literal(piece, types.bytes);
  const compute = (_: unknown, length: number): Mask[] => new Array(length).fill(piece);
  return NEEDS_OPTIMIZER + workFunction(work, { parameters: [], returns: types.bytes, compute })();
}

/** Each position takes two words. */
function shown(masks: readonly (Mask | undefined)[], files: Int32Array, positions: Int32Array): Uint8Array {
  for (let row = 0; row < files.length; ) {
    const file = files[row]!;
    const mask = masks[file];
    for (; row < files.length && files[row] === file; row++) {
      const position = positions[row * 2]!;
      answers[row] = mask ? (~mask[position >>> 3]! >> (~position & 7)) & 1 : 1;
    }
  }
  return answers;
}
