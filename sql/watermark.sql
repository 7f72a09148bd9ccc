-- Job 2 of 4: put the readings in time order, and tell the jobs behind it how far time has come.

SET 'tidemark.name' = 'meters-watermark';

-- topics.meters is what ingest.sql writes, in the order in which the database took the changes. Its
-- first timestamp column, ts, is the event time.
CREATE DATABASE topics WITH ('connector' = 'changelog');

-- A stream without a window holds each reading until one that is over 5 minutes newer has arrived,
-- and releases them by time. The newest time minus those 5 minutes is the mark. It goes into the
-- topic too, and closes the windows of window.sql. When the table has been quiet for 5 seconds, the
-- last readings are released as well, and the mark stays.
--
-- A change behind the mark is late, and passes straight through. With IGNORE EXPIRED 1 it would go
-- to the rejects. When `tidemark run` ends, it says which WATERMARK would suit your data.
CREATE STREAM ordered WATERMARK 5m INTO topics.meters_ordered
AS SELECT * FROM topics.meters;
