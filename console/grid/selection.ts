export interface Cell {
  readonly row: number;
  readonly column: number;
}

/** The rectangle between two cells. The keys move `focus`. */
export interface Selection {
  readonly anchor: Cell;
  readonly focus: Cell;
}

export function bounds({ anchor, focus }: Selection): Record<'top' | 'bottom' | 'left' | 'right', number> {
  return {
    top: Math.min(anchor.row, focus.row),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  };
}

export function covers(selection: Selection, row: number, column: number): boolean {
  const { top, bottom, left, right } = bounds(selection);
  return row >= top && row <= bottom && column >= left && column <= right;
}

type Key = Pick<KeyboardEvent, 'key' | 'shiftKey' | 'ctrlKey' | 'metaKey'>;

/** What a key makes of the selection, as in a spreadsheet; nothing if the key means nothing here. */
export function afterKey(event: Key, { anchor, focus }: Selection, last: Cell, page: number): Selection | undefined {
  const far = event.ctrlKey || event.metaKey;
  if (far && event.key === 'a') return { anchor: last, focus: { row: 0, column: 0 } };
  const step = far ? Infinity : 1;
  const moves: Record<string, [down: number, right: number]> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [far ? -Infinity : 0, -Infinity],
    End: [far ? Infinity : 0, Infinity],
  };
  const move = moves[event.key];
  if (!move) return undefined;
  const within = (place: number, most: number): number => Math.max(0, Math.min(place, most));
  const moved = { row: within(focus.row + move[0], last.row), column: within(focus.column + move[1], last.column) };
  return { anchor: event.shiftKey ? anchor : moved, focus: moved };
}
