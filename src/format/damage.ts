import { corrupt, LochanError, messageOf } from '../types/errors.ts';

/** Runs a decoder, and reports whatever trips it as damage to `subject`, such as "manifest /path". */
export function decoding<T>(subject: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    if (error instanceof LochanError) throw error;
    throw corrupt(`${subject} is damaged: ${messageOf(error)}; restore it from a backup`, { cause: error });
  }
}
