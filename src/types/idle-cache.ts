/**
 * Options with which an `LRUCache` forgets what has not been used for this long. A running job keeps making files and
 * deleting them, so a cache by path would otherwise fill up with the dead.
 */
export const forgetAfter = (millis: number) => ({ ttl: millis, ttlAutopurge: true, updateAgeOnGet: true }) as const;
