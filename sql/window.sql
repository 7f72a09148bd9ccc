-- Job 3 of 4: turn the readings into 10-minute windows, in two ways.

SET 'tidemark.name' = 'meters-window';

CREATE DATABASE testdb WITH ('connector' = 'changelog');

-- Here the readings are those of the topic that watermark.sql writes, whose mark closes the windows.
-- To do without that job, remove this statement and give each stream a WATERMARK of its own.
CREATE TABLE testdb.meters WITH ('topic' = 'meters_ordered');

-- 1. Final averages, and alerts.
--
-- A window is sent once, when the mark reaches its end (WINDOW_CLOSE). It never changes again
-- (IGNORE EXPIRED 1): what comes later goes to the rejects, and its state is freed.
CREATE STREAM stream_name TRIGGER WINDOW_CLOSE IGNORE EXPIRED 1 INTO stb_name
AS SELECT _wend as ts, avg(voltage) as voltage, last_row(location) as location
FROM testdb.meters WHERE location in ('北京', '天津') PARTITION BY location INTERVAL(10m);

-- Any query can be published as a Kafka topic of its own.
CREATE TOPIC topic_name AS SELECT * FROM stream_name where voltage > 220.0;

-- The topic for merge.sql. It gets the stream's key, which is the partition and the window.
CREATE TABLE testdb.voltage_10m_final AS SELECT * FROM stb_name;

-- 2. Corrected averages.
--
-- With the defaults, a late, changed or deleted reading corrects its window, however old it is. The
-- result always equals a GROUP BY over the source table, for the windows that have closed. When the
-- table is quiet, every window whose time has passed shows too.
CREATE STREAM corrected INTO testdb.voltage_10m
AS SELECT _wstart AS window_start, location, count(*) AS readings,
  avg(voltage) AS avg_voltage, min(voltage) AS min_voltage, max(voltage) AS max_voltage
FROM testdb.meters PARTITION BY location INTERVAL(10m);
