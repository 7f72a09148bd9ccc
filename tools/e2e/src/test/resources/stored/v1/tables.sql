CREATE TABLE captured (id integer, v text, PRIMARY KEY (id));
COMMENT ON TABLE captured IS NULL;
INSERT INTO captured SELECT * FROM json_populate_recordset(null::captured, '[{"id":1,"v":"old"}]');
CREATE TABLE ordered (id integer, v double precision, event_time timestamp(6) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (id));
COMMENT ON TABLE ordered IS 'created by tidemark';
INSERT INTO ordered SELECT * FROM json_populate_recordset(null::ordered, '[{"id":1,"v":1e+20,"event_time":null,"process_time":"2025-01-01T00:01:40+00:00","load_time":"2026-12-31T10:59:42.748298+00:00","load_version":1}, 
 {"id":2,"v":2.5,"event_time":null,"process_time":"2025-01-01T00:01:40.001+00:00","load_time":"2026-12-31T10:59:42.748298+00:00","load_version":1}, 
 {"id":3,"v":3.5,"event_time":null,"process_time":"2025-01-01T00:01:40.002+00:00","load_time":"2026-12-31T10:59:42.748298+00:00","load_version":1}]');
CREATE TABLE tidemark_commits (target text, load_version bigint, writer text, epoch bigint, commit_id uuid, changes bigint, rejected bigint, committed_at timestamp with time zone, PRIMARY KEY (target, load_version), UNIQUE (commit_id));
COMMENT ON TABLE tidemark_commits IS 'tidemark format 1';
INSERT INTO tidemark_commits SELECT * FROM json_populate_recordset(null::tidemark_commits, '[{"target":"ordered","load_version":1,"writer":"stored-v1","epoch":1,"commit_id":"390d98b4-f5d7-4e00-a7cb-16fc09233834","changes":3,"rejected":0,"committed_at":"2026-12-31T10:59:42.748298+00:00"}, 
 {"target":"windows","load_version":1,"writer":"stored-v1","epoch":1,"commit_id":"73e5f672-d324-4ad2-9bdd-aabb97892251","changes":1,"rejected":0,"committed_at":"2026-12-31T10:59:42.719605+00:00"}, 
 {"target":"visits","load_version":1,"writer":"stored-v1","epoch":1,"commit_id":"591f4089-1f23-4de3-b5a9-053d679de0a2","changes":1,"rejected":0,"committed_at":"2026-12-31T10:59:42.72575+00:00"}]');
CREATE TABLE tidemark_rejects (target text, writer text, load_version bigint, reason text, detail text, operation text, record jsonb, rejected_at timestamp with time zone);
COMMENT ON TABLE tidemark_rejects IS 'tidemark format 1';
INSERT INTO tidemark_rejects SELECT * FROM json_populate_recordset(null::tidemark_rejects, NULL);
CREATE TABLE tidemark_stage_stored_v1_ordered_b061fcbb (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), id text, v text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_stored_v1_ordered_b061fcbb IS 'tidemark format 2';
INSERT INTO tidemark_stage_stored_v1_ordered_b061fcbb SELECT * FROM json_populate_recordset(null::tidemark_stage_stored_v1_ordered_b061fcbb, NULL);
CREATE TABLE tidemark_stage_stored_v1_visits_3112ed40 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), ws text, row_count text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_stored_v1_visits_3112ed40 IS 'tidemark format 2';
INSERT INTO tidemark_stage_stored_v1_visits_3112ed40 SELECT * FROM json_populate_recordset(null::tidemark_stage_stored_v1_visits_3112ed40, NULL);
CREATE TABLE tidemark_stage_stored_v1_windows_ebe8b2c9 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), ws text, city text, row_count text, mean text, total text, high text, earliest text, PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_stored_v1_windows_ebe8b2c9 IS 'tidemark format 2';
INSERT INTO tidemark_stage_stored_v1_windows_ebe8b2c9 SELECT * FROM json_populate_recordset(null::tidemark_stage_stored_v1_windows_ebe8b2c9, NULL);
CREATE TABLE tidemark_writers (target text, writer text, epoch bigint, PRIMARY KEY (target, writer));
COMMENT ON TABLE tidemark_writers IS 'tidemark format 1';
INSERT INTO tidemark_writers SELECT * FROM json_populate_recordset(null::tidemark_writers, '[{"target":"visits","writer":"stored-v1","epoch":1}, 
 {"target":"windows","writer":"stored-v1","epoch":1}, 
 {"target":"ordered","writer":"stored-v1","epoch":1}]');
CREATE TABLE visits (ws timestamp(3) without time zone, row_count bigint, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws));
COMMENT ON TABLE visits IS 'created by tidemark';
INSERT INTO visits SELECT * FROM json_populate_recordset(null::visits, '[{"ws":"2025-01-01T00:00:01","row_count":4,"event_time":"2025-01-01T00:00:01","process_time":"2026-12-31T10:59:41.72+00:00","load_time":"2026-12-31T10:59:42.72575+00:00","load_version":1}]');
CREATE TABLE windows (ws timestamp(3) without time zone, city text, row_count bigint, mean double precision, total bigint, high double precision, earliest double precision, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (city, ws));
COMMENT ON TABLE windows IS 'created by tidemark';
INSERT INTO windows SELECT * FROM json_populate_recordset(null::windows, '[{"ws":"2025-01-01T00:00:00","city":"北京","row_count":3,"mean":3.333333333333333e+19,"total":3,"high":1e+20,"earliest":1e+20,"event_time":"2025-01-01T00:00:00","process_time":"2026-12-31T10:59:41.887+00:00","load_time":"2026-12-31T10:59:42.719605+00:00","load_version":1}]');
