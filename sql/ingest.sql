-- Job 1 of 4: copy a PostgreSQL table, and then every change to it, into a Kafka topic.
--
-- ${NAME:-default} comes from -D NAME=... or the environment. The defaults fit `tidemark sandbox`.
-- The brokers are the setting 'tidemark.kafka', by default localhost:9092.

-- The job's identity. Its replication slot and its Kafka transactions are named after it, so keep
-- it for as long as you keep the job's state.
SET 'tidemark.name' = 'meters-ingest';

-- The source's tables come with their columns and keys. The job first reads the rows that exist
-- (the snapshot), and then follows the write-ahead log.
CREATE DATABASE plant WITH (
  'connector' = 'capture',
  'method'    = 'log',
  'url'       = '${DB_URL:-jdbc:postgresql://localhost:5432/postgres}',
  'username'  = '${DB_USER:-postgres}',
  'password'  = '${DB_PASSWORD:-}'
);

-- Each table of this database is the topic of its name, which is created if it is missing.
CREATE DATABASE topics WITH ('connector' = 'changelog');

-- Each change becomes one Debezium message. The job publishes the columns and the key too.
CREATE TABLE topics.meters AS SELECT * FROM plant.meters;
