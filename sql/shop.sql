-- Revenue and orders of a shop, in one job that needs no Kafka. The tables are in sql/postgres/shop.sql.

SET 'tidemark.name' = 'shop';

CREATE DATABASE shop WITH (
  'connector' = 'capture',
  'url'       = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DB_USER:-postgres}',
  'password'  = '${DB_PASSWORD:-}'
);

CREATE DATABASE dw WITH (
  'connector' = 'merge',
  'url'       = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DW_USER:-postgres}',
  'password'  = '${DW_PASSWORD:-}'
);

-- The hours in which a category sold for more than 500. They go by the first table's first timestamp,
-- orders.placed. A refund, a deleted order or a product in another category corrects them.
CREATE STREAM hourly INTO dw.revenue AS
SELECT _wstart AS hr, p.category, sum(i.qty * i.price) AS revenue
FROM shop.orders o JOIN shop.order_items i ON i.order_id = o.id JOIN shop.products p ON p.id = i.product_id
WHERE o.status = 'paid' PARTITION BY p.category INTERVAL(1h) HAVING sum(i.qty * i.price) > 500;

-- Plain SQL runs on the same engine. Today's row is there from its first order on.
CREATE TABLE dw.daily AS
SELECT date_trunc('day', placed) AS d, count(*) AS orders FROM shop.orders GROUP BY date_trunc('day', placed);
