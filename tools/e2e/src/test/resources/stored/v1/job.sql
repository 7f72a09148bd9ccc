-- Every kind of state: both sources, the clock, the key index, a stream and both sinks.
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
