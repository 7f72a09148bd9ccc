-- Capture from the database's own log: PostgreSQL's write-ahead log, or MySQL's binary log.
-- It sees every change and asks nothing of the writers, but needs replication privileges.
-- The table is in sql/postgres/orders.sql and sql/mysql/orders.sql.
SET 'tidemark.name' = 'orders-by-log';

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
  'method'     = 'log'
);

CREATE TOPIC orders_by_log AS SELECT * FROM orders;
