SET 'tidemark.name' = 'repair';

CREATE TABLE indexed (id INT, ts TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED)
WITH ('connector' = 'capture', 'url' = '${URL}', 'table-name' = 'r', 'username' = 'postgres');
CREATE STREAM counts TRIGGER AT_ONCE INTO counted AS SELECT count(*) AS n FROM indexed INTERVAL(1h);
SELECT n FROM counted;

CREATE TABLE plain LIKE indexed;
CREATE TABLE copied WITH ('connector' = 'merge', 'table-name' = 'copied') LIKE indexed (OVERWRITING OPTIONS);
INSERT INTO copied SELECT * FROM plain;
