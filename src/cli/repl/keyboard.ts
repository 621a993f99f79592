import { emitKeypressEvents, type Key } from 'node:readline';
import { keyName } from './editor.ts';

const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' };

/** The terminal's keys. Those typed while a statement runs wait their turn, except Ctrl-C. */
export class Keyboard {
  /** While set, Ctrl-C calls it and drops what was typed ahead. */
  onInterrupt: (() => void) | undefined;
  private queue: Key[] = [];
  private taken = 0;
  private pasted: string | undefined;
  private ended = false;
  private wake: (() => void) | undefined;

  constructor(
    private readonly input: NodeJS.ReadStream,
    private readonly output: NodeJS.WriteStream,
  ) {
    emitKeypressEvents(input);
    input.setRawMode(true);
    input.on('keypress', (_: string, key: Key) => this.receive(key));
    input.on('end', () => this.end()).on('error', () => this.end());
    output.write(BRACKETED_PASTE.on);
  }

  get isIdle(): boolean {
    return this.taken === this.queue.length;
  }

  /** A paste comes as one key named `paste`. Undefined when the terminal has gone. */
  async next(): Promise<Key | undefined> {
    while (this.isIdle && !this.ended) {
      [this.queue, this.taken] = [[], 0];
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    return this.ended ? undefined : this.queue[this.taken++];
  }

  /** Stops the process as Ctrl-Z does, with the terminal as the user's shell expects it. */
  suspend(): void {
    this.setActive(false);
    process.kill(process.pid, 'SIGTSTP');
    this.setActive(true);
  }

  end(): void {
    this.ended = true;
    this.onInterrupt?.();
    this.wake?.();
  }

  close(): void {
    this.setActive(false);
    this.input.pause();
  }

  private setActive(active: boolean): void {
    this.output.write(active ? BRACKETED_PASTE.on : BRACKETED_PASTE.off);
    this.input.setRawMode(active);
  }

  private receive(key: Key): void {
    if (key.name === 'paste-start') this.pasted = '';
    else if (key.name === 'paste-end') {
      this.queue.push({ name: 'paste', sequence: (this.pasted ?? '').replace(/\r\n?/g, '\n') });
      this.pasted = undefined;
    } else if (this.pasted !== undefined) this.pasted += key.sequence;
    else if (keyName(key) === 'ctrl-c' && this.onInterrupt) {
      this.taken = this.queue.length;
      this.onInterrupt();
    } else this.queue.push(key);
    this.wake?.();
  }
}
