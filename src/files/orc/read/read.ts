import type { Decoder } from '../../columns/codec.ts';
import { readColumns } from '../../columns/read.ts';
import type { FileFormat } from '../../file-format.ts';
import { decodePart } from './decode.ts';
import { orcParts } from './parts.ts';
import type { PartPlan } from './plan.ts';

const orcDecoder: Decoder<PartPlan> = { title: 'ORC', parts: orcParts, decode: decodePart };

export const readOrc: FileFormat['read'] = (...args) => readColumns(orcDecoder, ...args);
