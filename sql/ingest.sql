-- Job 1 of 4: copy a PostgreSQL table, and then every change to it, into a Kafka topic.
--
-- ${NAME:-default} comes from -D NAME=... or the environment. The defaults fit `tidemark sandbox`.
-- The brokers are the setting 'tidemark.kafka', by default localhost:9092.

-- The job's identity. Its replication slot and its Kafka transactions are named after it, so keep
-- it for as long as you keep the job's state.
SET 'tidemark.name' = 'meters-ingest';

-- The source. Declare the columns that you need and the table's primary key. The job first reads
-- the rows that exist (the snapshot), and then follows the write-ahead log.
CREATE TABLE meters (
  meter_id INT,
  ts       TIMESTAMP(3),
  voltage  DOUBLE,
  location STRING,
  PRIMARY KEY (meter_id, ts) NOT ENFORCED
) WITH (
  'connector'  = 'capture',
  'method'     = 'log',
  'url'        = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'table-name' = 'meters',
  'username'   = '${DB_USER:-postgres}',
  'password'   = '${DB_PASSWORD:-}'
);

-- The topic, which is created if it is missing. Each change becomes one Debezium message.
CREATE TABLE meters_topic (
  meter_id INT,
  ts       TIMESTAMP(3),
  voltage  DOUBLE,
  location STRING,
  PRIMARY KEY (meter_id, ts) NOT ENFORCED
) WITH ('connector' = 'changelog', 'topic' = 'meters');

INSERT INTO meters_topic SELECT * FROM meters;
