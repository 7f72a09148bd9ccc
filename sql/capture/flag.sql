-- Capture by polling a flag that every write sets. The job resets it after a checkpoint, so it
-- needs the UPDATE privilege, and no other job may use the same flag.
-- The table is in sql/postgres/orders.sql and sql/mysql/orders.sql.
SET 'tidemark.name' = 'orders-by-flag';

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
  'method'        = 'flag',
  'cursor-column' = 'changed',
  'flag-pending'  = '1',
  'flag-done'     = '0'
);

CREATE TOPIC orders_by_flag AS SELECT * FROM orders;
