-- A copy of a whole database, in one job that needs no Kafka. The tables are in sql/postgres/shop.sql.

SET 'tidemark.name' = 'mirror';

CREATE DATABASE shop WITH (
  'connector'       = 'capture',
  'url'             = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'        = '${DB_USER:-postgres}',
  'password'        = '${DB_PASSWORD:-}',
  'exclude-columns' = '.*\.password'
);

CREATE DATABASE dw WITH (
  'connector' = 'merge',
  'url'       = '${DW_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DW_USER:-postgres}',
  'password'  = '${DW_PASSWORD:-}',
  'schema'    = 'shop_copy'
) AS DATABASE shop;

-- One table keeps every version of its rows.
CREATE TABLE dw.orders WITH ('strategy' = 'snapshot');
