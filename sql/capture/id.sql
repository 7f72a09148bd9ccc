-- Capture by polling an auto-increment id, for a table that only gains rows.
-- It sees no update and no delete, unless you set 'compare-interval'.
-- The table is in sql/postgres/orders.sql and sql/mysql/orders.sql.
SET 'tidemark.name' = 'orders-by-id';

CREATE TABLE orders (
  id     BIGINT,
  status STRING,
  amount DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector'     = 'capture',
  'url'           = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name'    = 'orders',
  'username'      = '${DB_USER:-postgres}',
  'password'      = '${DB_PASSWORD:-}',
  'method'        = 'id',
  'cursor-column' = 'id'
);

CREATE TOPIC orders_by_id AS SELECT * FROM orders;
