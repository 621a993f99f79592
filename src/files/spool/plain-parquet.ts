import { sizeOf } from '../../types/bytes/views.ts';
import { LocalOutput } from '../local-output.ts';
import { encodeFooter, MAGIC } from '../parquet/footer.ts';
import type { Chunk, RowGroup, SchemaElement } from '../parquet/metadata.ts';
import type { LeafChunk } from './levels.ts';
import { dataPage, Encoding } from './pages.ts';

const UNCOMPRESSED = 0;

/** An uncompressed Parquet file, whose row groups are written as they come. */
export class PlainParquet {
  private readonly output: LocalOutput;
  private readonly leaves: readonly SchemaElement[];
  private readonly rowGroups: RowGroup[] = [];

  /** `elements` describe the `width` columns, depth first. */
  constructor(
    path: string,
    private readonly width: number,
    private readonly elements: readonly SchemaElement[],
  ) {
    this.output = new LocalOutput(path);
    this.leaves = elements.filter((element) => element.type !== undefined);
  }

  /** Returns where each chunk ends. */
  add(rowCount: number, chunks: readonly LeafChunk[]): number[] {
    const parts: Uint8Array[] = this.output.size === 0 ? [MAGIC] : [];
    const start = this.output.size || MAGIC.length;
    let end = start;
    const columns = chunks.map(({ entries, encoding, levels, parts: values, dictionary, statistics }, i) => {
      const pages = [...(dictionary ?? []), ...dataPage(entries, encoding, [...levels, ...values])];
      const [offset, size] = [end, sizeOf(pages)];
      parts.push(...pages);
      end += size;
      const { type, name } = this.leaves[i]!;
      const chunk: Chunk = {
        type: type!,
        encodings: [encoding, Encoding.runs],
        path: [name],
        codec: UNCOMPRESSED,
        valueCount: entries,
        rawSize: size,
        size,
        dataOffset: offset + sizeOf(dictionary ?? []),
        dictionaryOffset: dictionary && offset,
        statistics,
      };
      return { offset, chunk };
    });
    this.output.write(parts);
    this.rowGroups.push({ columns, rawSize: end - start, rowCount });
    return columns.map(({ offset, chunk }) => offset + chunk.size);
  }

  /** Returns false if there were no rows, and so there is no file. */
  finish(): boolean {
    const { rowGroups } = this;
    if (rowGroups.length === 0) return false;
    const rowCount = rowGroups.reduce((sum, group) => sum + group.rowCount, 0);
    const schema = [{ name: 'rows', childCount: this.width }, ...this.elements];
    this.output.write([encodeFooter({ version: 1, schema, rowCount, rowGroups })]);
    return true;
  }

  close(): void {
    this.output.close();
  }
}
