import { distance } from 'fastest-levenshtein';

/** The candidate that `name` most likely misspells, if any is close enough. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  let nearest: string | undefined;
  let limit = Math.min(3, Math.round(name.length / 3));
  for (const candidate of candidates) {
    const edits = editsBetween(name.toLowerCase(), candidate.toLowerCase());
    if (edits <= limit) [nearest, limit] = [candidate, edits - 1];
  }
  return nearest;
}

/** Two swapped letters are one slip, though they take two edits. */
function editsBetween(left: string, right: string): number {
  const edits = distance(left, right);
  const letters = (text: string): string => [...text].sort().join('');
  return edits === 2 && letters(left) === letters(right) ? 1 : edits;
}

const MOST_LISTED = 30;

/** Like `didYouMean`, but if none is close, it lists the candidates as what "it has". */
export function nearestOrAll(name: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return '';
  const more = candidates.length > MOST_LISTED ? ', …' : '';
  return didYouMean(name, candidates) || `; it has ${candidates.slice(0, MOST_LISTED).join(', ')}${more}`;
}

/** A tail for an error message: `; did you mean 'x'?`, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const nearest = nearestName(name, candidates);
  return nearest === undefined ? '' : `; did you mean '${nearest}'?`;
}
