/** Options for a test that runs other programs. Without them it is skipped, except under CI, where it fails. */
export function needs(missing: readonly string[]) {
  return { skip: missing.length > 0 && process.env.CI !== 'true' && `needs ${missing.join(', ')}` };
}
