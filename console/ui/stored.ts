import { useSyncExternalStore } from 'react';

/** A value that components watch, and that outlives them. */
export class Watched<T> {
  private readonly watchers = new Set<() => void>();

  constructor(private current: T) {}

  readonly get = (): T => this.current;

  set(value: T): void {
    this.current = value;
    for (const watcher of this.watchers) watcher();
  }

  readonly watch = (watcher: () => void): (() => void) => {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  };
}

interface Keeping<T> {
  /** Whether it follows changes that other windows make, as by default. */
  readonly shared?: boolean;
  /** Leaves out what must not reach the disk. */
  readonly masked?: (value: T) => T;
}

/** A value that the browser keeps. */
export class Stored<T> extends Watched<T> {
  private readonly key: string;

  constructor(
    name: string,
    initial: T,
    private readonly keeping: Keeping<T> = {},
  ) {
    const key = `lochan.v1.${name}`;
    const parse = (json: string | null): T => (json === null ? initial : JSON.parse(json));
    super(parse(localStorage.getItem(key)));
    this.key = key;
    addEventListener('storage', (event) => {
      if (event.key === key && keeping.shared !== false) super.set(parse(event.newValue));
    });
  }

  override set(value: T): void {
    super.set(value);
    try {
      localStorage.setItem(this.key, JSON.stringify(this.keeping.masked?.(value) ?? value));
    } catch {
      // The browser's quota is used up, so the value lasts only as long as the page.
    }
  }
}

export function useWatched<T>(value: Watched<T>): T {
  return useSyncExternalStore(value.watch, value.get);
}
