// A shop of constant size whose orders keep getting new keys, so whatever remembers old keys grows.
import { setTimeout } from 'node:timers/promises';
import type { MysqlServer } from '../mysql/server.ts';

const CUSTOMERS = 2000;
const ORDERS = 50_000;
const ORDERS_PER_TICK = 20;
const TICK_MILLIS = 200;

export const TOTALS = `
  SELECT region, CAST(COUNT(*) AS DOUBLE) AS orders, CAST(SUM(pence) AS DOUBLE) AS pence, MAX(pence) AS largest
  FROM shop.orders JOIN shop.customers ON customer = customers.id GROUP BY region ORDER BY region`;

const rowsFrom = (first: number, count: number, row: (id: number) => unknown[]): unknown[][] =>
  Array.from({ length: count }, (_, i) => row(first + i));

const order = (id: number): unknown[] => [id, (id * 7919) % CUSTOMERS, (id * 104_729) % 10_000, `order ${id}`];

export async function openShop(mysql: MysqlServer): Promise<void> {
  await mysql.query(
    `CREATE DATABASE shop;
     CREATE TABLE shop.customers (id INT PRIMARY KEY, region INT NOT NULL);
     CREATE TABLE shop.orders (id INT PRIMARY KEY, customer INT, pence INT, note VARCHAR(40));
     INSERT INTO shop.customers VALUES ?;
     INSERT INTO shop.orders VALUES ?`,
    [rowsFrom(0, CUSTOMERS, (id) => [id, id % 50]), rowsFrom(0, ORDERS, order)],
  );
}

/** Inserts, updates and deletes at a steady rate, and gives the number of rows changed. */
export async function changeShop(mysql: MysqlServer, millis: number, signal: AbortSignal): Promise<number> {
  const start = Date.now();
  let tick = 0;
  for (; Date.now() < start + millis && !signal.aborted; tick++) {
    const oldest = tick * ORDERS_PER_TICK;
    const scattered = rowsFrom(oldest, ORDERS_PER_TICK, (n) => [oldest + ((n * 7919) % ORDERS)]).flat();
    await mysql.query(
      `BEGIN;
       INSERT INTO shop.orders VALUES ?;
       UPDATE shop.orders SET pence = pence + 1 WHERE id IN (?);
       DELETE FROM shop.orders WHERE id < ?;
       UPDATE shop.customers SET region = (region + 1) % 50 WHERE id = ?;
       COMMIT`,
      [rowsFrom(ORDERS + oldest, ORDERS_PER_TICK, order), scattered, oldest + ORDERS_PER_TICK, tick % CUSTOMERS],
    );
    await setTimeout(Math.max(0, start + (tick + 1) * TICK_MILLIS - Date.now()));
  }
  return tick * (3 * ORDERS_PER_TICK + 1);
}
