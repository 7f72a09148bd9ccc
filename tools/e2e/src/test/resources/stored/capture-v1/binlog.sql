-- The binary log's start, and a position in it.
SET 'tidemark.name' = 'binlog';

CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED)
WITH ('connector' = 'capture', 'url' = '${URL}', 'username' = 'root', 'table-name' = 'm');

SELECT * FROM m;
