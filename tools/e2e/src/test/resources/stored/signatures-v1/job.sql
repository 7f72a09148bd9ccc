-- Every clause of a signature, and every keyword and option value that one can hold. It is only planned.
SET 'tidemark.name' = 'signatures';
SET 'table.local-time-zone' = 'Asia/Shanghai';

CREATE TABLE r (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), v INT, twice AS 2 * v)
WITH ('connector' = 'capture', 'url' = 'jdbc:postgresql://a/b', 'username' = 'u', 'table-name' = 'public.r');
CREATE TABLE by_trigger WITH ('method' = 'trigger', 'startup' = 'latest') LIKE r;
CREATE TABLE by_time WITH ('method' = 'timestamp', 'cursor-column' = 'ts', 'startup' = 'latest') LIKE r;
CREATE TABLE by_id WITH ('method' = 'id', 'cursor-column' = 'id') LIKE r;
CREATE TABLE by_version WITH ('method' = 'version', 'cursor-column' = 'v') LIKE r;
CREATE TABLE by_flag WITH ('method' = 'flag', 'cursor-column' = 'pending') LIKE r;
CREATE TABLE once WITH ('startup' = 'snapshot') LIKE r;
CREATE TABLE shards (table_name STRING METADATA, id INT, PRIMARY KEY (table_name, id) NOT ENFORCED)
WITH ('connector' = 'capture', 'url' = 'jdbc:mysql://a/b', 'username' = 'u', 'table-pattern' = 'r_[0-9]+');
CREATE TABLE messages (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP_LTZ(3), v INT)
WITH ('connector' = 'changelog', 'topic' = 'in');
CREATE TABLE lines (id INT) WITH ('connector' = 'changelog', 'path' = 'in/lines.csv');

SELECT * FROM by_trigger;
SELECT * FROM by_time;
SELECT * FROM by_id;
SELECT * FROM by_version;
SELECT * FROM by_flag;
SELECT * FROM once;
SELECT * FROM lines;
CREATE TOPIC all_shards WITH META AS STABLE shards;

CREATE VIEW positive AS SELECT * FROM r WHERE v > 0;
CREATE STREAM functions INTO a AS SELECT count(*), sum(twice), avg(v), spread(v), stddev(v), stddev_samp(v), var_pop(v), var_samp(v),
  twa(v), irate(v), min(v), max(v) FILTER (WHERE id > 1), first(v), last(v), last_row(v), count(DISTINCT v), percentile(v, 95), mode(v),
  elapsed(ts, 1s)
FROM positive WHERE id < 9 PARTITION BY id % 2 INTERVAL(10s, 1s) SLIDING(5s);
CREATE STREAM fill_null INTO b AS SELECT sum(v) FROM messages INTERVAL(1d) FILL(NULL);
CREATE STREAM fill_prev INTO c AS SELECT sum(v) FROM r INTERVAL(1n) FILL(PREV);
CREATE STREAM fill_next INTO d AS SELECT sum(v) FROM r INTERVAL(1h) FILL(NEXT);
CREATE STREAM fill_linear INTO e AS SELECT avg(v) FROM r INTERVAL(1h) FILL(LINEAR);
CREATE STREAM fill_value INTO f AS SELECT sum(v) FROM r INTERVAL(1h) FILL(VALUE, 0);
CREATE STREAM sessions IGNORE UPDATE 1 INTO g AS SELECT id, max(v) FROM r SESSION(ts, 5s);
CREATE STREAM states INTO h AS SELECT count(*) FROM r STATE_WINDOW(v);
CREATE STREAM events INTO i AS SELECT count(*) FROM r EVENT_WINDOW START WITH v = 1 END WITH v = 0;
CREATE STREAM counts INTO j AS SELECT count(*) FROM r COUNT_WINDOW(4, 2);
CREATE STREAM ordered FILL_HISTORY 0 INTO k AS SELECT id, v + 1 AS w FROM r WHERE v > 0;
SELECT * FROM a; SELECT * FROM b; SELECT * FROM c; SELECT * FROM d; SELECT * FROM e; SELECT * FROM f;
SELECT * FROM g; SELECT * FROM h; SELECT * FROM i; SELECT * FROM j; SELECT * FROM k;

CREATE TABLE upserted (id INT PRIMARY KEY NOT ENFORCED, v INT)
WITH ('connector' = 'merge', 'url' = 'jdbc:postgresql://a/b', 'table-name' = 'dw.upserted');
CREATE TABLE appended WITH ('table-name' = 'appended', 'strategy' = 'append', 'updates' = 'store') LIKE upserted (EXCLUDING CONSTRAINTS);
CREATE TABLE versions WITH ('table-name' = 'versions', 'strategy' = 'snapshot') LIKE upserted;
CREATE TABLE copied LIKE r (EXCLUDING GENERATED);
INSERT INTO upserted SELECT id, v FROM copied;
INSERT INTO appended SELECT id, v FROM r;
INSERT INTO versions SELECT id, v FROM r;
