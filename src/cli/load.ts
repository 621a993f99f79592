import { existsSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import type { LoadOptions } from '../index.ts';
import { backquote, typeName } from '../types/data-type.ts';
import { invalid } from '../types/errors.ts';
import { note, writeData } from './output.ts';
import type { LakeFlags } from './program.ts';
import { showProgress } from './progress.ts';
import { counted } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

/** A repeatable flag is named in the singular. */
interface LoadFlags extends LakeFlags, LoadOptions {
  readonly type?: LoadOptions['types'];
  readonly option?: LoadOptions['tableOptions'];
  readonly null?: LoadOptions['nulls'];
}

export function loadCommand(file: string, table: string, flags: LoadFlags): Promise<void> {
  if (file !== '-' && !existsSync(file) && existsSync(table))
    throw invalid(`${file} does not exist; the file comes first, as in: lochan load ${table} ${file}`);
  return withLake(flags, async (lake) => {
    const progress = showProgress();
    const signal = interruption();
    const { warehouse, warehouseOption, memory, type: types, option: tableOptions, null: nulls, ...others } = flags;
    const options = { ...others, types, tableOptions, nulls, signal, onProgress: progress.onProgress };
    const result = await lake
      .load(file === '-' ? addAbortSignal(signal, process.stdin) : file, table, options)
      .finally(progress.stop);
    for (const warning of result.warnings) note(`warning: ${warning}`);
    const columns = result.fields.map(({ name, type }) => `  ${backquote(name)} ${typeName(type)}`);
    if (result.created) await writeData(`Created ${result.table} (\n${columns.join(',\n')}\n)\n`);
    await writeData(`Loaded ${counted(result.count, 'row')} into ${result.table}\n`);
  });
}
