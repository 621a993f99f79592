import { LochanError } from '../../types/errors.ts';

/** A pipeline follows schema changes, which on a cluster only Flink CDC can. The command line adds its commands. */
export class NeedsExport extends LochanError {}
