/** The ids of elements, keys and values lie around this one, in a block for each field. */
const NESTED_ID_BASE = 536_870_911;
const IDS_PER_FIELD = 1024;

/** Paimon's id for an element, a key or a value that lies `depth` levels below the named field `owner`. */
export function nestedFieldId(owner: number | undefined, depth: number, isKey: boolean): number | undefined {
  return owner === undefined ? undefined : NESTED_ID_BASE + (isKey ? -1 : 1) * (IDS_PER_FIELD * owner + depth);
}
