-- Capture by polling a version. One that rises across the whole table is seen at the next poll.
-- One that counts for each row is seen at the next audit.
-- The table is in sql/postgres/orders.sql and sql/mysql/orders.sql.
SET 'tidemark.name' = 'orders-by-version';

CREATE TABLE orders (
  id     BIGINT,
  status STRING,
  amount DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector'        = 'capture',
  'url'              = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name'       = 'orders',
  'username'         = '${DB_USER:-postgres}',
  'password'         = '${DB_PASSWORD:-}',
  'method'           = 'version',
  'cursor-column'    = 'version',
  'compare-interval' = '30 s'
);

CREATE TOPIC orders_by_version AS SELECT * FROM orders;
