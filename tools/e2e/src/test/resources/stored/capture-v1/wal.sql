-- Two tables, each with a source, a slot and a publication of its own.
SET 'tidemark.name' = 'wal';

CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH (
  'connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'orders', 'compare-interval' = '1 s');
CREATE TABLE items (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH (
  'connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'items', 'compare-interval' = '1 s');

SELECT 'orders', * FROM orders;
SELECT 'items', * FROM items;
