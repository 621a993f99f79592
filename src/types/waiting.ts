import type { Environment } from './environment.ts';

/** Resolves early on abort, where `Environment.sleep` rejects. */
export function sleepUnlessAborted(
  environment: Environment,
  millis: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  return environment.sleep(millis, signal).catch(() => undefined);
}

/** Runs a task under a signal that aborts with `outer`, when the task calls `abort`, and once the task has ended. */
export async function withInnerSignal<T>(
  outer: AbortSignal,
  task: (signal: AbortSignal, abort: () => void) => Promise<T>,
): Promise<T> {
  const inner = new AbortController();
  const abort = (): void => inner.abort();
  if (outer.aborted) abort();
  outer.addEventListener('abort', abort);
  try {
    return await task(inner.signal, abort);
  } finally {
    outer.removeEventListener('abort', abort);
    abort();
  }
}
