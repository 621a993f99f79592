import { useVirtualizer } from '@tanstack/react-virtual';
import {
  Box,
  ChevronRight,
  CircleAlert,
  Database,
  Eye,
  KeyRound,
  type LucideIcon,
  Minus,
  Play,
  Table2,
} from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { href } from '../app/address.ts';
import { queryTable } from '../tables/query-table.ts';
import { Button } from '../ui/button.tsx';
import { useWatched } from '../ui/stored.ts';
import { opened, setOpen, useRevealed } from './opened.ts';
import { keyOf, type TreeLine, useTree } from './tree.ts';

/** In pixels, as catalogs.css has it. */
const LINE_HEIGHT = 26;
const INDENT = 12;

const ICONS: Partial<Record<TreeLine['kind'], LucideIcon>> = {
  catalog: Box,
  database: Database,
  table: Table2,
  view: Eye,
  key: KeyRound,
  column: Minus,
  failure: CircleAlert,
};

/** The tree of catalogs, databases, tables and columns. `current` is the path whose page is shown. */
export function Explorer({ current }: { readonly current: readonly string[] }): ReactNode {
  const [search, setSearch] = useState('');
  const open = new Set(useWatched(opened));
  const lines = useTree(open, search);
  useRevealed(current[0], current[1]);

  return (
    <nav className="fill explorer" aria-label="Explorer">
      <input
        type="search"
        placeholder="Find a table"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <Lines lines={lines} current={keyOf(current)} open={open} />
    </nav>
  );
}

interface LinesProps {
  readonly lines: readonly TreeLine[];
  readonly current: string;
  readonly open: ReadonlySet<string>;
}

/** Apart from the explorer, so that scrolling does not build the tree again. */
function Lines({ lines, current, open }: LinesProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 10,
    useFlushSync: false,
  });
  return (
    <div ref={scroller} className="fill scroll">
      <ul style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const line = lines[index]!;
          const key = keyOf(line.path);
          const expanded = (lines[index + 1]?.path.length ?? 0) > line.path.length;
          return (
            <li
              key={key}
              className={`row ${line.kind}`}
              aria-current={key === current && 'page'}
              style={{ top: start, paddingLeft: (line.path.length - 1) * INDENT }}
            >
              <Line line={line} expanded={expanded} onToggle={() => setOpen(key, !open.has(key))} />
            </li>
          );
        })}
      </ul>
    </div>
  );
}

interface LineProps {
  readonly line: TreeLine;
  readonly expanded: boolean;
  readonly onToggle: () => void;
}

function Line({ line: { kind, path, detail }, expanded, onToggle }: LineProps): ReactNode {
  const Icon = ICONS[kind];
  const name = path.at(-1)!;
  const isTable = kind === 'table' || kind === 'view';
  const hasPage = isTable || kind === 'catalog' || kind === 'database';
  return (
    <>
      {hasPage ? (
        <button
          type="button"
          className="twist"
          aria-label={`Contents of ${name}`}
          aria-expanded={expanded}
          onClick={onToggle}
        >
          <ChevronRight />
        </button>
      ) : (
        <span className="twist" />
      )}
      {Icon && <Icon />}
      {hasPage ? (
        <a className="clip" title={name} href={href(['catalogs', ...path])}>
          {name}
        </a>
      ) : (
        <span className="clip" title={name}>
          {name}
        </span>
      )}
      {detail && (
        <small className="clip push" title={detail}>
          {detail}
        </small>
      )}
      {isTable && (
        <Button
          look="quiet"
          icon={Play}
          title={`Query ${name}`}
          onClick={() => queryTable({ catalog: path[0]!, database: path[1]!, table: name })}
        />
      )}
    </>
  );
}
