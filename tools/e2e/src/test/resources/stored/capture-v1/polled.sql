-- Cursors, known rows, the shards' keys, a trigger's log, and a key index with a tombstone.
SET 'tidemark.name' = 'polled';

CREATE TABLE by_time (id INT PRIMARY KEY NOT ENFORCED, version INT) WITH (
  'connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-pattern' = 'm[0-9]',
  'method' = 'timestamp', 'cursor-column' = 'changed', 'compare-interval' = '1 s', 'version-column' = 'version');
CREATE TABLE by_trigger (id INT PRIMARY KEY NOT ENFORCED, version INT) WITH (
  'connector' = 'capture', 'url' = '${URL}', 'username' = 'postgres', 'table-name' = 'm1', 'method' = 'trigger');

SELECT 'time', * FROM by_time;
SELECT 'trigger', * FROM by_trigger;
