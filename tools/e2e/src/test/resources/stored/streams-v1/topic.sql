-- The id of a topic that is read.
SET 'tidemark.name' = 'topic';

CREATE TABLE t (id INT) WITH ('connector' = 'changelog', 'topic' = 'stored_streams');
SELECT * FROM t;
