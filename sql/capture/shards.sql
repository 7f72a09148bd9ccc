-- The tables orders, orders_1, orders_2 and so on as one table. DB_URL may list several URLs.
-- Their ids may repeat, so the key also says which shard a row is from.
SET 'tidemark.name' = 'orders-of-all-shards';

CREATE TABLE orders (
  database_name STRING METADATA,
  table_name    STRING METADATA,
  id            BIGINT,
  status        STRING,
  amount        DECIMAL(10, 2),
  PRIMARY KEY (database_name, table_name, id) NOT ENFORCED
) WITH (
  'connector'     = 'capture',
  'url'           = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-pattern' = 'orders(_[0-9]+)?',
  'username'      = '${DB_USER:-postgres}',
  'password'      = '${DB_PASSWORD:-}'
);

CREATE TOPIC orders_of_all_shards AS SELECT * FROM orders;
