import type { Decoder } from '../../columns/codec.ts';
import { decodePart } from './decode.ts';
import { orcParts } from './parts.ts';
import type { PartPlan } from './plan.ts';

export const orcDecoder: Decoder<PartPlan> = { title: 'ORC', parts: orcParts, decode: decodePart };
