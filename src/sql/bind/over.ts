import { isInteger, isNumeric, isTimestamp, typeName } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { isAggregate } from '../functions/registry.ts';
import type { Expression, FrameBound, Select, WindowSpec } from '../parse/ast.ts';
import {
  type Binding,
  extend,
  type FrameEdge,
  type OverWindow,
  type Plan,
  type Scalar,
  type SortKey,
  type WindowedAggregation,
} from '../plan/plan.ts';
import { bindExpression, builtInName, type Site } from './expression.ts';
import type { Fingerprints } from './fingerprints.ts';
import { bindAggregation } from './grouping.ts';
import { sortKey } from './ordering.ts';
import { noSuchName } from './scope.ts';

/** Collects the OVER calls of one SELECT while its expressions are bound. */
export class OverWindows {
  /** For expressions that may hold such calls. */
  readonly site: Site;
  private readonly named = new Map<string, WindowSpec>();
  private readonly keys = new Map<number, Binding>();
  private readonly calls = new Map<number, WindowedAggregation>();

  constructor(
    definitions: Select['windows'],
    private readonly below: Site,
    private readonly fingerprints: Fingerprints,
  ) {
    for (const { name, spec } of definitions) {
      if (this.named.has(name.name)) throw invalid(`WINDOW defines '${name.name}' twice`, { position: name.at });
      this.named.set(name.name, this.completed(spec));
    }
    this.site = {
      ...below,
      intercept: (expression, here) => this.intercept(expression) ?? below.intercept?.(expression, here),
    };
  }

  above(input: Plan): Plan {
    return this.calls.size === 0
      ? input
      : { kind: 'over', input: extend(input, [...this.keys.values()]), calls: [...this.calls.values()] };
  }

  private intercept(expression: Expression): Scalar | undefined {
    if (expression.kind !== 'call' || !expression.over) return undefined;
    if (!isAggregate(builtInName(expression, this.below.binder) ?? '')) return undefined;
    const fingerprint = this.fingerprints.of(expression);
    if (!this.calls.has(fingerprint)) {
      const site = { ...this.below, clause: 'a window function' };
      const over = bindWindow(this.completed(expression.over), site, (key) => this.key(key, site));
      this.calls.set(fingerprint, { ...bindAggregation(expression, site, { windowed: true }), over });
    }
    return this.calls.get(fingerprint)!.column;
  }

  /** Keys are computed beforehand, as the engine takes no subquery or volatile call in their place. */
  private key(expression: Expression, site: Site): Scalar {
    const fingerprint = this.fingerprints.of(expression);
    const value = this.keys.get(fingerprint)?.column ?? bindExpression(expression, site);
    if (value.kind === 'column' || value.kind === 'literal') return value;
    this.keys.set(fingerprint, site.binder.define(`$key${this.keys.size}`, value));
    return this.keys.get(fingerprint)!.column;
  }

  private completed(spec: WindowSpec): WindowSpec {
    if (!spec.base) return spec;
    const { name, at } = spec.base;
    const base = this.named.get(name);
    if (!base)
      throw noSuchName(
        'window',
        name,
        'the WINDOW clause',
        [...this.named.keys()].map((each) => ({ name: each })),
        at,
      );
    if (
      spec.partitionBy.length > 0 ||
      (spec.orderBy.length > 0 && base.orderBy.length > 0) ||
      (spec.frame && base.frame)
    ) {
      throw invalid(`a window that builds on '${name}' can only add an ORDER BY or a frame that it lacks`, {
        position: at,
      });
    }
    return { ...base, orderBy: [...base.orderBy, ...spec.orderBy], frame: spec.frame ?? base.frame };
  }
}

const SIDES = ['PRECEDING', 'CURRENT ROW', 'FOLLOWING'];

function bindWindow(
  { partitionBy, orderBy, frame }: WindowSpec,
  site: Site,
  bindKey: (key: Expression) => Scalar,
): OverWindow {
  const keys = orderBy.map((item) => sortKey(item, bindKey(item.expression)));
  const window = { partitionBy: partitionBy.map(bindKey), orderBy: keys };
  if (!frame) return window;
  const { unit, start, end } = frame;
  const endless = (start.side === 'FOLLOWING' && !start.offset) || (end.side === 'PRECEDING' && !end.offset);
  if (endless || SIDES.indexOf(start.side) > SIDES.indexOf(end.side))
    throw invalid("the window's frame ends before it starts");
  return { ...window, frame: { unit, start: bindEdge(start, unit, keys, site), end: bindEdge(end, unit, keys, site) } };
}

function bindEdge(bound: FrameBound, unit: 'ROWS' | 'RANGE', keys: readonly SortKey[], site: Site): FrameEdge {
  if (!bound.offset) return { side: bound.side };
  const details = { position: bound.offset.at };
  const offset = bindExpression(bound.offset, site);
  if (offset.kind !== 'literal' || offset.constant === null || Number(offset.constant) < 0) {
    throw invalid("a frame's offset must be a constant that is not negative", details);
  }
  if (unit === 'ROWS') {
    if (!isInteger(offset.type)) throw invalid('ROWS needs a whole number', details);
    return { side: bound.side, offset };
  }
  if (keys.length !== 1) throw invalid('RANGE with an offset needs exactly one ORDER BY key', details);
  if (offset.type.kind === 'INTERVAL_MONTHS')
    throw unsupported('a RANGE of months or years', { ...details, remedy: 'give the interval in days' });
  const { type } = keys[0]!.value;
  const isTemporal = isTimestamp(type) || type.kind === 'DATE' || type.kind === 'TIME';
  if (isTemporal ? offset.type.kind !== 'INTERVAL_MILLIS' : !isNumeric(type) || !isNumeric(offset.type)) {
    throw invalid(`a RANGE of ${typeName(offset.type)} does not fit an ORDER BY key of ${typeName(type)}`, details);
  }
  return { side: bound.side, offset };
}
