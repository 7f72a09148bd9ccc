-- The state of each sink, and our tables in each database.
SET 'tidemark.name' = 'stored-merge';

CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, ver INT)
WITH ('connector' = 'capture', 'url' = '${SOURCE}', 'table-name' = 'm', 'username' = 'postgres',
      'method' = 'version', 'cursor-column' = 'seq', 'poll-interval' = '200 ms', 'compare-interval' = '1 s');

CREATE TOPIC stored_merge_copy AS SELECT * FROM m;
CREATE TABLE files WITH ('connector' = 'changelog', 'path' = '${DIR}/out') LIKE m (EXCLUDING OPTIONS);
INSERT INTO files SELECT * FROM m;

CREATE TABLE in_postgresql WITH (
  'connector' = 'merge', 'url' = '${POSTGRESQL}', 'username' = 'postgres', 'table-name' = 'versions',
  'strategy' = 'snapshot', 'version-column' = 'ver', 'history' = '18000 d'
) LIKE m (EXCLUDING OPTIONS);
CREATE TABLE in_mysql WITH ('url' = '${MYSQL}', 'username' = 'root') LIKE in_postgresql;
CREATE TABLE in_clickhouse WITH ('url' = '${CLICKHOUSE}', 'username' = 'default') LIKE in_postgresql;
INSERT INTO in_postgresql SELECT * FROM m;
INSERT INTO in_mysql SELECT * FROM m;
INSERT INTO in_clickhouse SELECT * FROM m;
