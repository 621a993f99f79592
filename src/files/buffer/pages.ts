export const PAGE_SHIFT = 18;
export const PAGE_BYTES = 1 << PAGE_SHIFT;
const MAX_IDLE_PAGES = 384;

/** Fresh memory costs a page fault for every 4 KB, and the collector frees the old too late to keep to a budget. */
const idle: ArrayBufferLike[] = [];

/**
 * Memory with arbitrary content, of `PAGE_BYTES` or of `size` if that is more. Pages are shared buffers because the
 * collector does not count those; it would otherwise run a full collection for every 64 MB.
 */
export function takePage(size = 0): ArrayBufferLike {
  return size > PAGE_BYTES ? new ArrayBuffer(size) : (idle.pop() ?? new SharedArrayBuffer(PAGE_BYTES));
}

export function returnPage(page: ArrayBufferLike): void {
  if (page.byteLength === PAGE_BYTES) idle.push(page);
}

/** Lets go of the idle pages that small writes would not need. */
export function trimPages(): void {
  idle.length = Math.min(idle.length, MAX_IDLE_PAGES);
}
