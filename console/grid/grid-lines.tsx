// biome-ignore-all lint/a11y/useSemanticElements: only the cells in view exist, which a <table> cannot lay out
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, and names its active cell
import type { VirtualItem } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { memo, type PointerEvent, type ReactNode } from 'react';
import type { Cells, ResultColumn } from '../api/types.ts';
import { whole } from '../ui/format.ts';
import { type Cell, covers, type Selection } from './selection.ts';
import { isNumeric, type Order } from './values.ts';

/** In pixels. */
const NARROWEST = 60;
/** More of a value than any column is wide. */
const SHOWN_CHARACTERS = 400;
/** As long as grid.css highlights a row that has just come. */
const FRESH_MILLIS = 1000;

interface LineProps {
  readonly columns: readonly ResultColumn[];
  readonly inView: readonly VirtualItem[];
}

interface HeaderProps extends LineProps {
  readonly order: Order | undefined;
  readonly onSort: (column: number) => void;
  readonly onResize: (column: number, width: number) => void;
}

export function GridHeader({ columns, inView, order, onSort, onResize }: HeaderProps): ReactNode {
  const resize = ({ currentTarget, pointerId, clientX }: PointerEvent, column: number): void => {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    onResize(column, Math.max(NARROWEST, clientX - currentTarget.parentElement!.getBoundingClientRect().left));
  };
  return (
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
            <button type="button" title={`${column.name} ${column.type}`} onClick={() => onSort(index)}>
              <b className="row">
                <span className="clip">{column.name}</span>
                {sorted && (sorted === 'descending' ? <ArrowDown /> : <ArrowUp />)}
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
  );
}

interface RowProps extends LineProps {
  readonly gridId: string;
  readonly row: number;
  readonly top: number;
  readonly cells: Cells;
  readonly arrival: number;
  readonly selection: Selection | undefined;
}

export const cellId = (gridId: string, { row, column }: Cell): string => `${gridId}-${row}-${column}`;

/** The cell that an event of the grid happened in. */
export function cellOf({ target }: { readonly target: EventTarget }): Cell | undefined {
  const { role, ariaColIndex, parentElement } = target as Element;
  if (role !== 'gridcell') return undefined;
  return { row: Number(parentElement!.ariaRowIndex) - 2, column: Number(ariaColIndex) - 1 };
}

/** Scrolling draws only the rows that come into view. */
export const GridRow = memo(
  ({ gridId, columns, inView, row, top, cells, arrival, selection }: RowProps): ReactNode => (
    <div
      role="row"
      aria-rowindex={row + 2}
      className={Date.now() - arrival < FRESH_MILLIS ? 'grid-row fresh' : 'grid-row'}
      style={{ top }}
    >
      <div className="grid-number">{whole(row + 1)}</div>
      {inView.map(({ index: column, start, size }) => (
        <div
          key={column}
          id={cellId(gridId, { row, column })}
          role="gridcell"
          aria-colindex={column + 1}
          aria-selected={selection && covers(selection, row, column)}
          className={`${isNumeric(columns[column]!) ? 'numeric' : ''} ${cells[column] === null ? 'null' : ''}`}
          style={{ left: start, width: size }}
        >
          {cells[column]?.slice(0, SHOWN_CHARACTERS).replace(/\r?\n/g, '↵') ?? 'NULL'}
        </div>
      ))}
    </div>
  ),
);
