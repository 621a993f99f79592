import type { PlainColumn } from '../../../files/spool/plain-column.ts';
import { viewOf } from '../../../types/bytes/views.ts';
import { formatDecimal } from '../../../types/decimal.ts';
import { corrupt } from '../../../types/errors.ts';
import type { MappedColumn } from '../binlog/table-map.ts';
import { type ColumnPlan, Form } from './column-plan.ts';
import { decimalGroups, printedDigits, storedDecimalText } from './decimals.ts';
import type { EpochListener } from './epoch-keys.ts';
import { geometryText } from './geometry.ts';
import { printJson, readJson } from './json-binary.ts';

/** What a decoder needs to know of one column, in one shape so that its loop stays fast. It also puts the rarer forms. */
export class Cell {
  readonly form: Form;
  readonly nullable: boolean;
  readonly isKey: boolean;
  readonly onEpoch: EpochListener | undefined;
  readonly scale: number;
  /** As in `MappedColumn`, and 0 for a snapshot. */
  readonly size: number;
  readonly prefix: number;
  readonly groups: readonly number[];
  private readonly labels: readonly Buffer[];

  constructor(
    readonly plan: ColumnPlan,
    mapped?: MappedColumn,
  ) {
    const { source, decode } = plan;
    this.form = plan.form;
    this.nullable = source.nullable;
    this.isKey = plan.isKey === true;
    this.onEpoch = plan.onEpoch;
    this.scale = source.scale ?? 0;
    this.size = mapped?.size ?? 0;
    this.prefix = mapped?.prefix ?? 0;
    this.groups = source.type === 'decimal' ? decimalGroups(source.length!, this.scale) : [];
    // The server's own labels are better: information_schema loses characters beyond U+FFFF.
    this.labels =
      mapped?.labels?.map((label) => decode?.(label) ?? label) ??
      source.labels?.map((label) => Buffer.from(label)) ??
      [];
  }

  /** A value as the binlog has it. */
  putStored(column: PlainColumn, value: Buffer): void {
    switch (this.form) {
      case Form.extendedAscii:
      case Form.foreignText:
        column.blob(this.plan.decode!(value));
        break;
      case Form.paddedBytes:
        column.blob(value, Math.max(value.length, this.plan.source.length ?? 0));
        break;
      case Form.decimalText:
        column.text(storedDecimalText(viewOf(value), 0, this.groups, this.scale));
        break;
      case Form.set:
        column.text(this.members(value));
        break;
      case Form.json:
        column.text(printJson(readJson(value)));
        break;
      default:
        this.putCommon(column, value);
    }
  }

  /** A value as a query gives it. */
  putSelected(column: PlainColumn, value: Buffer): void {
    // The server's text may start with the zeros of ZEROFILL.
    if (this.form === Form.decimalText) column.text(formatDecimal(printedDigits(value, 0, value.length), this.scale));
    else this.putCommon(column, value);
  }

  /** The number 0 stands for a label that the column did not have. */
  putLabel(column: PlainColumn, number: number): void {
    if (number === 0) column.int32(0);
    else column.blob(this.label(number - 1));
  }

  private putCommon(column: PlainColumn, value: Buffer): void {
    if (this.form === Form.flag) column.int32(value.readUInt8());
    // The lowest byte comes first, as in tables that Flink CDC writes.
    else if (this.form === Form.bits) column.blob(Buffer.from(value).reverse());
    else if (this.form === Form.geometry) column.text(geometryText(value));
    else column.double(Number(value.readFloatLE().toFixed(this.scale)));
  }

  private members(bits: Buffer): string {
    let text = '';
    for (let i = 0; i < bits.length * 8; i++) {
      if (bits[i >> 3]! & (1 << (i & 7))) text += `${text && ','}${this.label(i)}`;
    }
    return text;
  }

  private label(index: number): Buffer {
    const label = this.labels[index];
    if (!label) throw corrupt(`the value is label number ${index + 1}, but only ${this.labels.length} are known`);
    return label;
  }
}
