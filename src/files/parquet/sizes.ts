// The sizes of a new file's parts.

const ROW_GROUP_ROWS = 122_880;
/** Lets all threads share the work on a smaller file. */
const SMALL_FILE_GROUP_ROWS = 32_768;
/** Files roll between row groups, so a small target size gets small groups. */
const TARGET_BYTES_PER_GROUP_ROW = 256;
export const LEAST_ROW_GROUP_ROWS = 2048;
/** A look-up decodes one page of each column. */
export const PAGE_BYTES = 2 ** 15;
/** Building a larger dictionary costs more time than it saves space. */
export const DICTIONARY_ENTRIES = 4096;

export function usualGroupRows(targetSize: number, rowCount = Number.POSITIVE_INFINITY): number {
  const most = rowCount < 4 * ROW_GROUP_ROWS ? SMALL_FILE_GROUP_ROWS : ROW_GROUP_ROWS;
  return Math.min(most, Math.max(LEAST_ROW_GROUP_ROWS, Math.ceil(targetSize / TARGET_BYTES_PER_GROUP_ROW)));
}
