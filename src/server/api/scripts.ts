import { LochanError } from '../../types/errors.ts';
import type { Access } from '../access.ts';
import type { ServerContext } from '../context.ts';
import { failureOf, Refusal } from '../failure.ts';
import type { Metrics } from '../metrics.ts';

/** For each token. The engine runs only a few at a time, so more would only wait. */
const MAX_RUNNING = 256;

export interface RunningScript {
  readonly id: string;
  /** Aborts when it is cancelled, its client has gone, or the server stops. */
  readonly signal: AbortSignal;
}

/** The SQL that clients of the HTTP API have under way. */
export class Scripts {
  private readonly running = {
    full: new Map<string, AbortController>(),
    'read-only': new Map<string, AbortController>(),
  };

  constructor(
    private readonly context: ServerContext,
    private readonly metrics: Metrics,
  ) {}

  get count(): number {
    return this.running.full.size + this.running['read-only'].size;
  }

  async run<T>(
    { access, signal }: { readonly access: Access; readonly signal: AbortSignal },
    task: (script: RunningScript) => Promise<T>,
  ): Promise<T> {
    const { environment, admission } = this.context;
    const running = this.running[access];
    if (running.size >= MAX_RUNNING)
      throw new LochanError(
        'unavailable',
        `${MAX_RUNNING} scripts are running already; try again when some have ended`,
      );
    signal.throwIfAborted();
    const [id, controller, began] = [environment.uuid(), new AbortController(), environment.now()];
    signal.addEventListener('abort', () => controller.abort(signal.reason));
    running.set(id, controller);
    try {
      const result = await admission.run(() => task({ id, signal: controller.signal }));
      this.metrics.queried('http', 'ok', environment.now() - began);
      return result;
    } catch (error) {
      const outcome = failureOf(error).kind === 'cancelled' ? 'cancelled' : 'error';
      this.metrics.queried('http', outcome, environment.now() - began);
      // The reason tells the client whether it was the server that ended it.
      throw outcome === 'cancelled' ? (controller.signal.reason ?? error) : error;
    } finally {
      running.delete(id);
    }
  }

  cancel(access: Access, id: string): void {
    const controller = this.running[access].get(id) ?? this.running['read-only'].get(id);
    if (!controller) throw new Refusal('not-found', 'no such script is running; it may have ended');
    controller.abort(new LochanError('cancelled', 'the script was cancelled'));
  }

  cancelAll(): void {
    for (const running of Object.values(this.running))
      for (const controller of running.values())
        controller.abort(new LochanError('cancelled', 'the server is stopping'));
  }
}
