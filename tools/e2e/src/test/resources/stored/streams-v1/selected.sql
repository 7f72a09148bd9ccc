-- The rows that a SELECT over bounded input has gathered so far.
SET 'tidemark.name' = 'selected';

CREATE TABLE g (id INT) WITH (
  'connector' = 'datagen', 'number-of-rows' = '200', 'rows-per-second' = '${RATE}',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '200');
SELECT id FROM g;
