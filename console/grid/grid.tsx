// biome-ignore-all lint/a11y/useSemanticElements: only the cells in view exist, which a <table> cannot lay out
import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type PointerEvent, type ReactNode, useId, useMemo, useRef, useState } from 'react';
import type { Cells, ResultColumn } from '../api/types.ts';
import { Button, CopyButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { cellId, cellOf, GridHeader, GridRow } from './grid-lines.tsx';
import { afterKey, bounds, type Cell, type Selection } from './selection.ts';
import { clipboardText, type Order, type RowSet, sortedRows } from './values.ts';

/** In pixels, as grid.css has them. */
const ROW_HEIGHT = 26;
const HEADER_HEIGHT = 42;
const GUTTER = 64;
const CHARACTER = 7.3;
const FIRST: Cell = { row: 0, column: 0 };

interface GridProps extends RowSet {
  /** When each row of a live result arrived. */
  readonly arrivals?: WeakMap<Cells, number> | undefined;
}

/** Draws only the cells in view. Give it a new key for other columns. */
export function Grid({ columns, rows: given, arrivals }: GridProps): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [order, setOrder] = useState<Order>();
  const [selection, setSelection] = useState<Selection>();
  const [opened, setOpened] = useState<{ column: ResultColumn; value: string | null }>();
  const rows = useMemo(() => (order ? sortedRows({ columns, rows: given }, order) : given), [columns, given, order]);
  const shared = { getScrollElement: () => scroller.current, useFlushSync: false };
  const down = useVirtualizer({
    ...shared,
    count: rows.length,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: HEADER_HEIGHT,
    scrollPaddingStart: HEADER_HEIGHT,
    overscan: 6,
  });
  const across = useVirtualizer({
    ...shared,
    horizontal: true,
    count: columns.length,
    estimateSize: (column) => fittingWidth({ columns, rows: given }, column),
    paddingStart: GUTTER,
    scrollPaddingStart: GUTTER,
    overscan: 2,
  });
  const inView = across.getVirtualItems();

  const open = (cell: Cell | undefined): void =>
    setOpened(cell && { column: columns[cell.column]!, value: rows[cell.row]?.[cell.column] ?? null });
  const sortBy = (column: number): void => {
    setSelection(undefined);
    if (order?.column !== column) setOrder({ column, descending: false });
    else setOrder(order.descending ? undefined : { column, descending: true });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget || rows.length === 0) return;
    const last = { row: rows.length - 1, column: columns.length - 1 };
    const page = Math.floor((event.currentTarget.clientHeight - HEADER_HEIGHT) / ROW_HEIGHT);
    const next = afterKey(event, selection ?? { anchor: FIRST, focus: FIRST }, last, page);
    if (next) {
      setSelection(next);
      down.scrollToIndex(next.focus.row);
      across.scrollToIndex(next.focus.column);
    } else if (event.key === 'Enter' && selection) open(selection.focus);
    else return;
    event.preventDefault();
  };
  const select = (event: PointerEvent, extend: boolean): void => {
    const focus = cellOf(event);
    if (focus) setSelection({ anchor: extend && selection ? selection.anchor : focus, focus });
  };

  return (
    <>
      <div
        ref={scroller}
        className="grid"
        role="grid"
        tabIndex={0}
        aria-label="Rows"
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        aria-activedescendant={selection && cellId(id, selection.focus)}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => select(event, event.shiftKey)}
        onPointerOver={(event) => event.buttons === 1 && selection && select(event, true)}
        onDoubleClick={(event) => open(cellOf(event))}
        onCopy={(event) => {
          if (!selection) return;
          const { top, bottom, left, right } = bounds(selection);
          const cells = rows.slice(top, bottom + 1).map((row) => row.slice(left, right + 1));
          event.clipboardData.setData('text/plain', clipboardText(cells));
          event.preventDefault();
        }}
      >
        <div className="grid-body" style={{ height: down.getTotalSize(), width: across.getTotalSize() }}>
          <GridHeader columns={columns} inView={inView} order={order} onSort={sortBy} onResize={across.resizeItem} />
          {down.getVirtualItems().map(({ index: row, start: top }) => {
            const cells = rows[row]!;
            const arrival = arrivals?.get(cells) ?? 0;
            return (
              <GridRow
                key={`${row} ${arrival}`}
                gridId={id}
                {...{ columns, inView, row, top, cells, arrival, selection }}
              />
            );
          })}
        </div>
        {rows.length === 0 && <p className="grid-none">No rows</p>}
      </div>
      {opened && (
        <Dialog title={`${opened.column.name} ${opened.column.type}`} onClose={() => setOpened(undefined)}>
          <pre className="grid-value">{opened.value ?? <i className="muted">NULL</i>}</pre>
          <div className="row">
            <CopyButton text={opened.value ?? ''} />
            <span className="push" />
            <Button onClick={() => setOpened(undefined)}>Close</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

function fittingWidth({ columns, rows }: RowSet, column: number): number {
  const { name, type } = columns[column]!;
  const sample = [...rows.slice(0, 100), ...rows.slice(-20)].map((row) => row[column]?.length ?? 0);
  const characters = Math.max(10, name.length + 3, Math.min(type.length, 16), ...sample);
  return Math.ceil(Math.min(characters, 56) * CHARACTER) + 26;
}
