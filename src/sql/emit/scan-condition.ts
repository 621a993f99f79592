import { column } from '../../engine/relation.ts';
import { conjunctsOf, outputsOf, type Plan, type PlanOf, type Scalar } from '../plan/plan.ts';
import { columnsIn, varies } from '../plan/traverse.ts';
import type { ScanRequest } from '../ports.ts';
import { ScalarWriter } from './scalars.ts';

const hasSubquery = (scalar: Scalar): boolean =>
  scalar.kind === 'subquery' || (scalar.kind === 'call' && scalar.args.some(hasSubquery));

/** From the filter that takes the scan's rows, if it alone does. */
export function scanCondition(operators: readonly Plan[], scan: PlanOf<'scan'>): ScanRequest['condition'] {
  return (usable) => {
    const [reader, other] = operators.filter((operator) => 'input' in operator && operator.input === scan);
    if (reader?.kind !== 'filter' || other || operators.indexOf(scan) !== operators.lastIndexOf(scan)) return [];
    const positions = new Map(outputsOf(scan).map(({ id }, i) => [id, scan.fields[i]?.field ?? -1]));
    const writer = new ScalarWriter(
      () => '',
      ({ id }) => column(positions.get(id)!),
    );
    const isUsable = (conjunct: Scalar): boolean =>
      !varies(conjunct) &&
      !hasSubquery(conjunct) &&
      columnsIn(conjunct).every(({ id }) => usable.includes(positions.get(id) ?? -1));
    return writer.all(conjunctsOf(reader.condition).filter(isUsable));
  };
}
