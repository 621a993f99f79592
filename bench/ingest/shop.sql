-- The source table and its workload. Every value is a function of the id, so two runs are alike.
SET SESSION cte_max_recursion_depth = 1000000000;
CREATE DATABASE shop;
USE shop;

CREATE TABLE orders (
  id BIGINT NOT NULL PRIMARY KEY,
  customer_id INT NOT NULL,
  product_id INT NOT NULL,
  quantity INT NOT NULL,
  amount DECIMAL(12, 2) NOT NULL,
  status VARCHAR(16) NOT NULL,
  note VARCHAR(100),
  order_date DATE NOT NULL,
  updated_at DATETIME(3) NOT NULL
);

CREATE PROCEDURE add_orders(first_id BIGINT, last_id BIGINT)
  INSERT INTO orders
  WITH RECURSIVE ids (id) AS (SELECT first_id UNION ALL SELECT id + 1 FROM ids WHERE id < last_id)
  SELECT id, CRC32(id) % 100000, CRC32(-id) % 5000, 1 + id % 9, CRC32(id) % 10000000 / 100,
    ELT(1 + id % 4, 'created', 'paid', 'shipped', 'delivered'),
    IF(id % 10 = 0, NULL, LEFT(SHA1(id), 32)),
    DATE '2025-01-01' + INTERVAL id % 365 DAY,
    TIMESTAMP '2025-01-01 00:00:00' + INTERVAL id * 1237000 MICROSECOND
  FROM ids;

-- Each step is a transaction of 70 updates, 20 inserts and 10 deletes. No key changes twice in loaded / 100 steps.
CREATE PROCEDURE change_orders(loaded BIGINT, step BIGINT, end_step BIGINT)
BEGIN
  DECLARE base BIGINT;
  WHILE step < end_step DO
    SET base = step * 7919 % (loaded DIV 100) * 100;
    START TRANSACTION;
    UPDATE orders SET status = 'returned', amount = amount + 1, updated_at = updated_at + INTERVAL 1 DAY
      WHERE id BETWEEN base + 1 AND base + 70;
    CALL add_orders(loaded + step * 20 + 1, loaded + step * 20 + 20);
    DELETE FROM orders WHERE id BETWEEN base + 91 AND base + 100;
    COMMIT;
    SET step = step + 1;
  END WHILE;
END;
