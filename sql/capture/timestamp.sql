-- Capture by polling a column that every write sets to the current time.
-- A delete that sets deleted_at arrives at once, and any other with the next audit.
-- The table is in sql/postgres/orders.sql and sql/mysql/orders.sql.
SET 'tidemark.name' = 'orders-by-timestamp';

CREATE TABLE orders (
  id     BIGINT,
  status STRING,
  amount DECIMAL(10, 2),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector'          = 'capture',
  'url'                = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name'         = 'orders',
  'username'           = '${DB_USER:-postgres}',
  'password'           = '${DB_PASSWORD:-}',
  'method'             = 'timestamp',
  'cursor-column'      = 'updated_at',
  'soft-delete-column' = 'deleted_at'
);

CREATE TOPIC orders_by_timestamp AS SELECT * FROM orders;
