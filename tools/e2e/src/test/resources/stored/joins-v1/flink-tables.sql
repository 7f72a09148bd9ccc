CREATE TABLE sold (ws timestamp(3) without time zone, category text, qty bigint, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws, category));
COMMENT ON TABLE sold IS 'created by tidemark';
INSERT INTO sold SELECT * FROM json_populate_recordset(null::sold, '[{"ws":"2025-01-01T01:00:00","category":"a","qty":50,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T06:30:06.165+00:00","load_time":"2027-01-02T06:30:06.808558+00:00","load_version":1}, 
 {"ws":"2025-01-01T02:00:00","category":"b","qty":5,"event_time":"2025-01-01T02:00:00","process_time":"2027-01-02T06:30:06.165+00:00","load_time":"2027-01-02T06:30:06.808558+00:00","load_version":1}, 
 {"ws":"2025-01-01T03:00:00","category":"b","qty":9,"event_time":"2025-01-01T03:00:00","process_time":"2027-01-02T06:30:06.165+00:00","load_time":"2027-01-02T06:30:06.808558+00:00","load_version":1}]');
CREATE TABLE tidemark_commits (target text, load_version bigint, writer text, epoch bigint, commit_id uuid, changes bigint, rejected bigint, committed_at timestamp with time zone, PRIMARY KEY (target, load_version), UNIQUE (commit_id));
COMMENT ON TABLE tidemark_commits IS 'tidemark format 1';
INSERT INTO tidemark_commits SELECT * FROM json_populate_recordset(null::tidemark_commits, '[{"target":"sold","load_version":1,"writer":"flink","epoch":1,"commit_id":"335137c5-28fa-46b7-8735-51bb05e0bf5f","changes":3,"rejected":0,"committed_at":"2027-01-02T06:30:06.808558+00:00"}, 
 {"target":"visited","load_version":1,"writer":"flink","epoch":1,"commit_id":"ab0c689b-2a36-4449-9ec0-5c945edd7430","changes":1,"rejected":0,"committed_at":"2027-01-02T06:30:06.817346+00:00"}]');
CREATE TABLE tidemark_rejects (target text, writer text, load_version bigint, reason text, detail text, operation text, record jsonb, rejected_at timestamp with time zone);
COMMENT ON TABLE tidemark_rejects IS 'tidemark format 1';
INSERT INTO tidemark_rejects SELECT * FROM json_populate_recordset(null::tidemark_rejects, NULL);
CREATE TABLE tidemark_stage_flink_sold_024bc504 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), ws text, category text, qty text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_flink_sold_024bc504 IS 'tidemark format 2';
INSERT INTO tidemark_stage_flink_sold_024bc504 SELECT * FROM json_populate_recordset(null::tidemark_stage_flink_sold_024bc504, NULL);
CREATE TABLE tidemark_stage_flink_visited_07aa6b64 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), ws text, n text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_flink_visited_07aa6b64 IS 'tidemark format 2';
INSERT INTO tidemark_stage_flink_visited_07aa6b64 SELECT * FROM json_populate_recordset(null::tidemark_stage_flink_visited_07aa6b64, NULL);
CREATE TABLE tidemark_writers (target text, writer text, epoch bigint, PRIMARY KEY (target, writer));
COMMENT ON TABLE tidemark_writers IS 'tidemark format 1';
INSERT INTO tidemark_writers SELECT * FROM json_populate_recordset(null::tidemark_writers, '[{"target":"sold","writer":"flink","epoch":1}, 
 {"target":"visited","writer":"flink","epoch":1}]');
CREATE TABLE visited (ws timestamp(3) without time zone, n integer, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws));
COMMENT ON TABLE visited IS 'created by tidemark';
INSERT INTO visited SELECT * FROM json_populate_recordset(null::visited, '[{"ws":"2025-01-01T01:00:00","n":1,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T06:30:05.88+00:00","load_time":"2027-01-02T06:30:06.817346+00:00","load_version":1}]');
