import { forbidden } from '../../types/errors.ts';
import { CODES, PortError } from './errors.ts';
import type { Variables } from './variables.ts';

/** Each statement commits by itself. Drivers open transactions unasked, so these are taken, as far as that is no lie. */
export class Transaction {
  /** Overrides the session's mode until the transaction ends. */
  readOnly: boolean | undefined;
  isOpen = false;
  private hasWritten = false;

  constructor(private readonly variables: Variables) {}

  begin(readOnly = this.readOnly): void {
    this.commit();
    [this.isOpen, this.readOnly] = [true, readOnly];
  }

  commit(): void {
    [this.isOpen, this.hasWritten, this.readOnly] = [false, false, undefined];
  }

  rollBack(): void {
    const { hasWritten } = this;
    this.commit();
    if (hasWritten)
      throw new PortError(CODES.notRolledBack, 'nothing was rolled back, as each statement commits by itself');
  }

  requireWritable(): void {
    if (this.readOnly ?? this.variables.get('transaction_read_only'))
      throw forbidden('the transaction is READ ONLY; end it with COMMIT before a statement that writes');
  }

  noteWrite(): void {
    this.isOpen ||= !this.variables.get('autocommit');
    this.hasWritten = this.isOpen;
  }
}
