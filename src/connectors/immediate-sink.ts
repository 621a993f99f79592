import { ALWAYS } from '../expr/predicate.ts';
import type { ChangeMode, Sink } from '../sql/ports.ts';

/** Lets a sink that has nothing to commit take a job's rows. After a crash it gets the last step's again. */
export function takingStreams(sink: Sink, accepts: ChangeMode): Sink {
  return {
    ...sink,
    stream: {
      accepts,
      open: () => ({
        prepare: (work, { rows }) =>
          sink.write(work, rows, { overwrite: false, partition: ALWAYS }).then(() => undefined),
        commit: async () => undefined,
      }),
    },
  };
}
