-- A dormant key index, and how far its topic was read.
SET 'tidemark.name' = 'exact';

CREATE TABLE t (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'changelog', 'topic' = 'stored_exact');
SELECT * FROM t;
