import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';
import { type Stored, useWatched } from './stored.ts';

const SMALLEST = 120;
const KEY_STEPS: Readonly<Record<string, number>> = { ArrowUp: -24, ArrowLeft: -24, ArrowDown: 24, ArrowRight: 24 };

interface SplitProps {
  readonly direction: 'row' | 'column';
  /** Of the first part, in pixels. */
  readonly size: Stored<number>;
  readonly children: readonly [first: ReactNode, rest: ReactNode];
}

/** Two parts, with a border between them that can be dragged. */
export function Split({ direction, size, children: [first, rest] }: SplitProps): ReactNode {
  const pixels = useWatched(size);
  const resize = (to: number): void => size.set(Math.max(SMALLEST, Math.round(to)));
  const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void => {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, top } = currentTarget.parentElement!.getBoundingClientRect();
    resize(direction === 'row' ? clientX - left : clientY - top);
  };
  return (
    <div className="split" style={{ flexDirection: direction }}>
      <div className="split-first" style={{ flexBasis: pixels }}>
        {first}
      </div>
      <hr
        tabIndex={0}
        aria-label="Resize"
        aria-orientation={direction === 'row' ? 'vertical' : 'horizontal'}
        aria-valuenow={pixels}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={drag}
        onKeyDown={({ key }: KeyboardEvent) => resize(pixels + (KEY_STEPS[key] ?? 0))}
      />
      <div className="split-rest">{rest}</div>
    </div>
  );
}
