-- Every kind of state: both sources, the clock, the key index, streams and both sinks.
SET 'tidemark.name' = 'stored-${VERSION}';

CREATE TABLE captured (id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'capture', 'url' = '${URL}', 'table-name' = 'captured', 'username' = 'postgres');
CREATE TOPIC `stored_${VERSION}_copy` AS SELECT * FROM captured;

CREATE TABLE readings (id INT, ts TIMESTAMP(3), v DOUBLE, n BIGINT, city STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'changelog', 'topic' = 'stored_${VERSION}_readings');
CREATE TABLE windows (
  ws TIMESTAMP(3), city STRING, row_count BIGINT, mean DOUBLE, total BIGINT, high DOUBLE, earliest DOUBLE,
  PRIMARY KEY (city, ws) NOT ENFORCED
) WITH ('connector' = 'merge', 'url' = '${URL}', 'table-name' = 'windows', 'username' = 'postgres');
CREATE STREAM s INTO windows AS SELECT _wstart, city, count(*), avg(v), sum(n), max(v), first(v)
FROM readings PARTITION BY city INTERVAL(10s);

-- Streams that free their state, and so their key index: one with a window and one without.
CREATE TABLE expiring WITH ('topic' = 'stored_${VERSION}_readings') LIKE readings;
CREATE TABLE visits (ws TIMESTAMP(3) PRIMARY KEY NOT ENFORCED, row_count BIGINT)
WITH ('connector' = 'merge', 'url' = '${URL}', 'table-name' = 'visits', 'username' = 'postgres');
CREATE STREAM first_inserts TRIGGER MAX_DELAY 1s IGNORE UPDATE 1 DELETE_MARK 1h INTO visits
AS SELECT count(*) FROM expiring SESSION(ts, 1m);
CREATE TABLE ordered (id INT PRIMARY KEY NOT ENFORCED, v DOUBLE)
WITH ('connector' = 'merge', 'url' = '${URL}', 'table-name' = 'ordered', 'username' = 'postgres');
CREATE STREAM in_order DELETE_MARK 1h INTO ordered AS SELECT id, v FROM expiring;
