import type { LocalFile } from '../file-format.ts';

const MOST_FILES = 32;

export interface BegunFile<Part> {
  readonly file: LocalFile;
  readonly index: number;
  readonly parts: AsyncIterable<Part>;
}

/**
 * The files in order, each with its parts. Remote ones are read as far as their first part before their turn comes,
 * as many as fit into `memory`, so that a scan does not wait for one round trip after another.
 */
export async function* begunFiles<Part>(
  files: readonly LocalFile[],
  memory: number,
  partsOf: (file: LocalFile) => AsyncIterable<Part>,
): AsyncGenerator<BegunFile<Part>> {
  const begun: { readonly rest: AsyncIterator<Part>; readonly first: Promise<IteratorResult<Part>> }[] = [];
  let bytes = 0;
  const fits = (file: LocalFile | undefined): boolean =>
    file?.fetch !== undefined && begun.length < MOST_FILES && bytes + file.size <= memory;
  try {
    for (const [index, file] of files.entries()) {
      while (begun.length === 0 || fits(files[index + begun.length])) {
        const next = files[index + begun.length]!;
        const rest = partsOf(next)[Symbol.asyncIterator]();
        const first = rest.next();
        // Its failure counts only once its turn has come.
        first.catch(() => undefined);
        begun.push({ rest, first });
        bytes += next.size;
      }
      yield { file, index, parts: resumed(begun[0]!.first, begun[0]!.rest) };
      // The reader may have stopped before the file's end.
      await begun.shift()!.rest.return?.();
      bytes -= file.size;
    }
  } finally {
    await Promise.allSettled(begun.map(({ rest }) => rest.return?.()));
  }
}

async function* resumed<Part>(first: Promise<IteratorResult<Part>>, rest: AsyncIterator<Part>): AsyncGenerator<Part> {
  for (let step = await first; !step.done; step = await rest.next()) yield step.value;
}
