-- Capture by triggers, which note each changed key in a log table beside the table.
-- The job installs them if its user may. `tidemark capture install --print` gives the statements
-- for an administrator, and `tidemark capture remove` takes them out again.
-- The table is in sql/postgres/orders.sql and sql/mysql/orders.sql.
SET 'tidemark.name' = 'orders-by-trigger';

CREATE TABLE orders (
  id     BIGINT,
  status STRING,
  amount DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector'  = 'capture',
  'url'        = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name' = 'orders',
  'username'   = '${DB_USER:-postgres}',
  'password'   = '${DB_PASSWORD:-}',
  'method'     = 'trigger'
);

CREATE TOPIC orders_by_trigger AS SELECT * FROM orders;
