-- Job 3 of 4: turn the readings into 10-minute windows, in two ways.

SET 'tidemark.name' = 'meters-window';

-- The topic that watermark.sql writes. Its first timestamp column, ts, is the event time, and its
-- mark closes the windows. To do without that job, read the topic 'meters' and give each stream a
-- WATERMARK of its own.
CREATE DATABASE testdb;
CREATE TABLE testdb.meters (
  meter_id INT,
  ts       TIMESTAMP(3),
  voltage  DOUBLE,
  location STRING,
  PRIMARY KEY (meter_id, ts) NOT ENFORCED
) WITH ('connector' = 'changelog', 'topic' = 'meters_ordered');

-- 1. Final averages, and alerts.
--
-- A window is sent once, when the mark reaches its end (WINDOW_CLOSE). It never changes again
-- (IGNORE EXPIRED 1): what comes later goes to the rejects, and its state is freed.
-- A stream's target has the stream's key, which is the partition and the window.
CREATE TABLE stb_name (
  ts       TIMESTAMP(3),
  voltage  DOUBLE,
  location STRING,
  PRIMARY KEY (location, ts) NOT ENFORCED
) WITH ('connector' = 'changelog', 'topic' = 'voltage_10m_final');

CREATE STREAM stream_name TRIGGER WINDOW_CLOSE IGNORE EXPIRED 1 INTO stb_name
AS SELECT _wend as ts, avg(voltage) as voltage, last_row(location) as location
FROM testdb.meters WHERE location in ('北京', '天津') PARTITION BY location INTERVAL(10m);

-- Any query can be published as a Kafka topic of its own.
CREATE TOPIC topic_name AS SELECT * FROM stream_name where voltage > 220.0;

-- 2. Corrected averages.
--
-- With the defaults, a late, changed or deleted reading corrects its window, however old it is. The
-- result always equals a GROUP BY over the source table, for the windows that have closed. When the
-- table is quiet, every window whose time has passed shows too.
CREATE TABLE voltage_10m (
  window_start TIMESTAMP(3),
  location     STRING,
  readings     BIGINT,
  avg_voltage  DOUBLE,
  min_voltage  DOUBLE,
  max_voltage  DOUBLE,
  PRIMARY KEY (location, window_start) NOT ENFORCED
) WITH ('connector' = 'changelog', 'topic' = 'voltage_10m');

CREATE STREAM corrected INTO voltage_10m
AS SELECT _wstart, location, count(*), avg(voltage), min(voltage), max(voltage)
FROM testdb.meters PARTITION BY location INTERVAL(10m);
