-- A stream with no servers: changes come from a file, and the result is printed.
-- Run it from the project's folder, or name the file with -D READINGS=...

SET 'tidemark.name' = 'from-file';

-- The file holds four readings. Then one arrives late, one is corrected and one is deleted.
CREATE TABLE meters (
  meter_id INT,
  ts       TIMESTAMP(3),
  voltage  DOUBLE,
  location STRING,
  PRIMARY KEY (meter_id, ts) NOT ENFORCED
) WITH ('connector' = 'changelog', 'path' = '${READINGS:-sql/examples/readings.jsonl}');

CREATE STREAM by_city INTO averages
AS SELECT _wstart AS ts, location, count(*) AS readings, avg(voltage) AS voltage, max(voltage) AS peak
FROM meters PARTITION BY location INTERVAL(10m);

SELECT * FROM averages ORDER BY ts, location;
