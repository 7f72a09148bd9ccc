-- Every kind of window, held rows, and the capture methods that the other samples lack.
SET 'tidemark.name' = 'streams';

CREATE TABLE r (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), state STRING)
WITH ('connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'r');

CREATE STREAM s1 TRIGGER AT_ONCE INTO sliding AS SELECT _wstart AS ws, sum(id) AS total FROM r INTERVAL(6s) SLIDING(3s);
CREATE STREAM s2 TRIGGER AT_ONCE INTO filled AS SELECT _wstart AS ws, sum(id) AS total FROM r INTERVAL(4s) FILL(PREV);
CREATE STREAM s3 TRIGGER AT_ONCE INTO sessions AS SELECT _wstart AS ws, sum(id) AS total FROM r SESSION(ts, 5s);
CREATE STREAM s4 TRIGGER AT_ONCE INTO states AS SELECT _wstart AS ws, sum(id) AS total FROM r STATE_WINDOW(state);
CREATE STREAM s5 TRIGGER AT_ONCE INTO events AS SELECT _wstart AS ws, sum(id) AS total FROM r
EVENT_WINDOW START WITH state = 'on' END WITH state = 'off';
CREATE STREAM s6 TRIGGER AT_ONCE INTO counts AS SELECT _wstart AS ws, sum(id) AS total FROM r COUNT_WINDOW(2);
CREATE STREAM s7 TRIGGER AT_ONCE INTO monthly
AS SELECT count(DISTINCT state) AS states, mode(state) AS usual, percentile(id, 50) AS middle, var_pop(id) AS variance, twa(id) AS height
FROM r INTERVAL(1n);
CREATE STREAM s8 WATERMARK 5s INTO ordered AS SELECT * FROM r;

SELECT 'sliding', SECOND(ws), total FROM sliding;
SELECT 'filled', SECOND(ws), total FROM filled;
SELECT 'session', SECOND(ws), total FROM sessions;
SELECT 'state', SECOND(ws), total FROM states;
SELECT 'event', SECOND(ws), total FROM events;
SELECT 'count', SECOND(ws), total FROM counts;
SELECT 'month', states, usual, middle, variance, height FROM monthly;
SELECT 'ordered', id, state FROM ordered;

CREATE TABLE by_id (id INT PRIMARY KEY NOT ENFORCED) WITH (
  'connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'p', 'method' = 'id', 'cursor-column' = 'id');
CREATE TABLE by_version (version INT) WITH ('method' = 'version', 'cursor-column' = 'version') LIKE by_id;
CREATE TABLE by_flag (version INT) WITH ('method' = 'flag', 'cursor-column' = 'pending') LIKE by_id;

SELECT 'id', * FROM by_id;
SELECT 'version', * FROM by_version;
SELECT 'flag', * FROM by_flag;
