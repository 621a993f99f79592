// Feeds a query with the rows of others, one after another, so that what they read need not be there all at once.
import type { DataType } from '../types/data-type.ts';
import { invariant } from '../types/errors.ts';
import { raisedText } from './engine-error.ts';
import { copyVector, fillVector } from './fill-vector.ts';
import { duckdb, type NativeChunk, type NativeConnection, type NativeVector, nativeType } from './native.ts';
import { column } from './relation.ts';
import { selectList } from './sql-text.ts';
import type { Vector } from './vector.ts';
import type { RelayPart, Work } from './work.ts';

/** The engine asks again at once for as long as a chunk usually takes, and after that every millisecond. */
const EAGER_MILLIS = 2;
const PAUSE = new Int32Array(new SharedArrayBuffer(4));
const FLAG: DataType = { kind: 'BOOLEAN', nullable: false };

interface Relay {
  readonly types: readonly DataType[];
  readonly rowCount: number;
  /** A query may read the relay more than once. */
  start(): AsyncIterator<readonly Vector[]>;
}

const relays = new Map<number, Relay>();
let nextId = 0;

/** `nest` makes the work of a part. */
export function relaySql(
  work: Work,
  nest: () => Work,
  types: readonly DataType[],
  parts: readonly RelayPart[],
): string {
  const id = nextId++ | 0;
  const rowCount = parts.reduce((sum, part) => sum + part.rowCount, 0);
  const all = [...types, FLAG];
  relays.set(id, { types: all, rowCount, start: () => chunksOf(nest, all, parts) });
  work.defer(() => void relays.delete(id));
  return `SELECT ${selectList(types.map((_, i) => column(i)))} FROM relay(${id}) WHERE ${column(types.length)}`;
}

/** Each part is prepared while the one before it is read. */
async function* chunksOf(
  nest: () => Work,
  types: readonly DataType[],
  parts: readonly RelayPart[],
): AsyncGenerator<readonly Vector[]> {
  const columns = [...types.slice(0, -1).map((_, i) => column(i)), 'true'];
  const prepare = (part: RelayPart): [Work, Promise<string>] => {
    const work = nest();
    const sql = part.prepare(work);
    // Its failure counts only once the reader has come that far.
    sql.catch(() => undefined);
    return [work, sql];
  };
  let next = parts[0] && prepare(parts[0]);
  for (let i = 1; next; i++) {
    const [work, prepared] = next;
    const sql = `SELECT ${selectList(columns)} FROM (${await prepared})`;
    next = parts[i] && prepare(parts[i]!);
    yield* work.vectors({ sql, types });
    await work.close();
  }
}

/** One pass over a relay. The engine cannot wait for a promise, so while no chunk is ready it gets a row to throw away. */
class Pass {
  private readonly chunks: AsyncIterator<readonly Vector[]>;
  private ready: (() => IteratorResult<readonly Vector[]>) | undefined;
  private askedAt = 0;

  constructor(private readonly relay: Relay) {
    this.chunks = relay.start();
    this.ask();
  }

  fill(output: NativeChunk): void {
    const target = (i: number): NativeVector => duckdb.data_chunk_get_vector(output, i);
    const next = this.ready?.();
    if (!next) {
      if (performance.now() - this.askedAt > EAGER_MILLIS) Atomics.wait(PAUSE, 0, 0, 1);
      for (const [i, type] of this.relay.types.entries()) fillVector(target(i), type, [null]);
      duckdb.data_chunk_set_size(output, 1);
    } else if (next.done) duckdb.data_chunk_set_size(output, 0);
    else {
      for (const [i, vector] of next.value.entries()) copyVector(vector, target(i));
      duckdb.data_chunk_set_size(output, next.value[0]!.length);
      this.ask();
    }
  }

  private ask(): void {
    this.ready = undefined;
    this.askedAt = performance.now();
    this.chunks.next().then(
      (result) => {
        this.ready = () => result;
      },
      (error) => {
        this.ready = () => {
          throw error;
        };
      },
    );
  }
}

export function registerRelay(connection: NativeConnection): void {
  const native = duckdb.create_table_function();
  duckdb.table_function_set_name(native, 'relay');
  duckdb.table_function_add_parameter(native, duckdb.create_logical_type(duckdb.Type.INTEGER));
  duckdb.table_function_set_bind(native, (info) => {
    const relay = relays.get(duckdb.get_int32(duckdb.bind_get_parameter(info, 0)));
    invariant(relay, 'a relay is read only while its work lasts');
    for (const [i, type] of relay.types.entries()) duckdb.bind_add_result_column(info, column(i), nativeType(type));
    duckdb.bind_set_cardinality(info, relay.rowCount, false);
    duckdb.bind_set_bind_data(info, relay);
  });
  duckdb.table_function_set_init(native, (info) =>
    duckdb.init_set_init_data(info, new Pass(duckdb.init_get_bind_data(info) as Relay)),
  );
  duckdb.table_function_set_function(native, (info, output) => {
    try {
      (duckdb.function_get_init_data(info) as Pass).fill(output);
    } catch (error) {
      duckdb.function_set_error(info, raisedText(error));
    }
  });
  duckdb.register_table_function(connection, native);
  duckdb.destroy_table_function_sync(native);
}
