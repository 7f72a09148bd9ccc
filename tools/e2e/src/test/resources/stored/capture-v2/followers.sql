-- The positions in both logs, a cursor, and the digests of each table's rows.
SET 'tidemark.name' = 'followers';

CREATE TABLE by_wal (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH (
  'connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'm');
CREATE TABLE by_cursor (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH (
  'connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'm',
  'method' = 'timestamp', 'cursor-column' = 'changed', 'compare-interval' = '1 s');
CREATE TABLE by_binlog (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH (
  'connector' = 'capture', 'url' = '${MYSQL_URL}', 'username' = 'root', 'table-name' = 'm');

SELECT 'wal', * FROM by_wal;
SELECT 'cursor', * FROM by_cursor;
SELECT 'binlog', * FROM by_binlog;
