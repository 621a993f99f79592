// biome-ignore-all lint/a11y/useSemanticElements: only the cells in view exist, which a <table> cannot lay out
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, and names its active cell
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { type KeyboardEvent, type PointerEvent, type ReactNode, useId, useMemo, useRef, useState } from 'react';
import type { Cells, ResultColumn } from '../api/types.ts';
import { Button, CopyButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { whole } from '../ui/format.ts';
import { afterKey, bounds, type Cell, covers, type Selection } from './selection.ts';
import { clipboardText, isNumeric, type Order, type RowSet, sortedRows } from './values.ts';

/** In pixels, as grid.css has them. */
const ROW_HEIGHT = 26;
const HEADER_HEIGHT = 42;
const GUTTER = 64;
const CHARACTER = 7.3;
const NARROWEST = 60;
/** More of a value than any column is wide. */
const SHOWN_CHARACTERS = 400;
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
    overscan: 12,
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

  const open = ({ row, column }: Cell): void =>
    setOpened({ column: columns[column]!, value: rows[row]?.[column] ?? null });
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
  const select = (focus: Cell, extend: boolean): void =>
    setSelection({ anchor: extend && selection ? selection.anchor : focus, focus });
  const resize = (event: PointerEvent, column: number): void => {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { left } = event.currentTarget.parentElement!.getBoundingClientRect();
    across.resizeItem(column, Math.max(NARROWEST, event.clientX - left));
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
        aria-activedescendant={selection && `${id}-${selection.focus.row}-${selection.focus.column}`}
        onKeyDown={onKeyDown}
        onCopy={(event) => {
          if (!selection) return;
          const { top, bottom, left, right } = bounds(selection);
          const cells = rows.slice(top, bottom + 1).map((row) => row.slice(left, right + 1));
          event.clipboardData.setData('text/plain', clipboardText(cells));
          event.preventDefault();
        }}
      >
        <div className="grid-body" style={{ height: down.getTotalSize(), width: across.getTotalSize() }}>
          <div className="grid-header" role="row" aria-rowindex={1}>
            <div className="grid-number" />
            {inView.map(({ index, start, size }) => {
              const column = columns[index]!;
              const sorted = order?.column === index ? (order.descending ? 'descending' : 'ascending') : undefined;
              return (
                <div
                  key={index}
                  role="columnheader"
                  aria-sort={sorted}
                  className={isNumeric(column) ? 'numeric' : undefined}
                  style={{ left: start, width: size }}
                >
                  <button type="button" title={`${column.name} ${column.type}`} onClick={() => sortBy(index)}>
                    <b className="row">
                      <span className="clip">{column.name}</span>
                      {sorted && (order!.descending ? <ArrowDown /> : <ArrowUp />)}
                    </b>
                    <small className="clip">{column.type}</small>
                  </button>
                  <span
                    className="grid-edge"
                    onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
                    onPointerMove={(event) => resize(event, index)}
                  />
                </div>
              );
            })}
          </div>
          {down.getVirtualItems().map(({ index: row, start: top }) => {
            const arrival = arrivals?.get(rows[row]!) ?? 0;
            return (
              <div
                key={`${row} ${arrival}`}
                role="row"
                aria-rowindex={row + 2}
                className={Date.now() - arrival < 1000 ? 'grid-row fresh' : 'grid-row'}
                style={{ top }}
              >
                <div className="grid-number">{whole(row + 1)}</div>
                {inView.map(({ index: column, start, size }) => {
                  const value = rows[row]![column];
                  return (
                    <div
                      key={column}
                      id={`${id}-${row}-${column}`}
                      role="gridcell"
                      aria-colindex={column + 1}
                      aria-selected={selection && covers(selection, row, column)}
                      className={`${isNumeric(columns[column]!) ? 'numeric' : ''} ${value == null ? 'null' : ''}`}
                      style={{ left: start, width: size }}
                      onPointerDown={({ shiftKey }) => select({ row, column }, shiftKey)}
                      onPointerEnter={({ buttons }) => buttons === 1 && selection && select({ row, column }, true)}
                      onDoubleClick={() => open({ row, column })}
                    >
                      {value?.slice(0, SHOWN_CHARACTERS).replace(/\r?\n/g, '↵') ?? 'NULL'}
                    </div>
                  );
                })}
              </div>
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
