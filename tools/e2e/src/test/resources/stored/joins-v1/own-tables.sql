CREATE TABLE jumps (id integer, step bigint, product integer, event_time timestamp(6) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (product, id));
COMMENT ON TABLE jumps IS 'created by tidemark';
INSERT INTO jumps SELECT * FROM json_populate_recordset(null::jumps, '[{"id":51,"step":4,"product":2,"event_time":null,"process_time":"2027-01-02T06:30:09.577+00:00","load_time":"2027-01-02T06:30:09.798222+00:00","load_version":1}]');
CREATE TABLE sold (ws timestamp(3) without time zone, category text, qty bigint, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws, category));
COMMENT ON TABLE sold IS 'created by tidemark';
INSERT INTO sold SELECT * FROM json_populate_recordset(null::sold, '[{"ws":"2025-01-01T01:00:00","category":"a","qty":50,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T06:30:09.674+00:00","load_time":"2027-01-02T06:30:09.834047+00:00","load_version":1}, 
 {"ws":"2025-01-01T02:00:00","category":"b","qty":5,"event_time":"2025-01-01T02:00:00","process_time":"2027-01-02T06:30:09.674+00:00","load_time":"2027-01-02T06:30:09.834047+00:00","load_version":1}, 
 {"ws":"2025-01-01T03:00:00","category":"b","qty":9,"event_time":"2025-01-01T03:00:00","process_time":"2027-01-02T06:30:09.674+00:00","load_time":"2027-01-02T06:30:09.834047+00:00","load_version":1}]');
CREATE TABLE steps (ws timestamp(3) without time zone, step bigint, earlier bigint, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws));
COMMENT ON TABLE steps IS 'created by tidemark';
INSERT INTO steps SELECT * FROM json_populate_recordset(null::steps, '[{"ws":"2025-01-01T01:00:00","step":0,"earlier":null,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T06:30:09.606+00:00","load_time":"2027-01-02T06:30:09.788491+00:00","load_version":1}, 
 {"ws":"2025-01-01T02:00:00","step":4,"earlier":50,"event_time":"2025-01-01T02:00:00","process_time":"2027-01-02T06:30:09.606+00:00","load_time":"2027-01-02T06:30:09.788491+00:00","load_version":1}, 
 {"ws":"2025-01-01T03:00:00","step":4,"earlier":1,"event_time":"2025-01-01T03:00:00","process_time":"2027-01-02T06:30:09.606+00:00","load_time":"2027-01-02T06:30:09.788491+00:00","load_version":1}]');
CREATE TABLE tidemark_commits (target text, load_version bigint, writer text, epoch bigint, commit_id uuid, changes bigint, rejected bigint, committed_at timestamp with time zone, PRIMARY KEY (target, load_version), UNIQUE (commit_id));
COMMENT ON TABLE tidemark_commits IS 'tidemark format 1';
INSERT INTO tidemark_commits SELECT * FROM json_populate_recordset(null::tidemark_commits, '[{"target":"steps","load_version":0,"writer":"own","epoch":1,"commit_id":"14e9adde-aecf-8427-e075-39ac507721b6","changes":0,"rejected":0,"committed_at":"2027-01-02T06:30:09.788491+00:00"}, 
 {"target":"visited","load_version":0,"writer":"own","epoch":1,"commit_id":"174d8f22-cecf-8427-e036-bd24f4fb8d26","changes":0,"rejected":0,"committed_at":"2027-01-02T06:30:09.794911+00:00"}, 
 {"target":"visited","load_version":1,"writer":"own","epoch":1,"commit_id":"ba647bb2-2067-4824-8a91-f0ae7d768fc8","changes":1,"rejected":0,"committed_at":"2027-01-02T06:30:09.794911+00:00"}, 
 {"target":"steps","load_version":1,"writer":"own","epoch":1,"commit_id":"c0721acf-b730-4c08-895c-2c39459b870c","changes":3,"rejected":0,"committed_at":"2027-01-02T06:30:09.788491+00:00"}, 
 {"target":"jumps","load_version":0,"writer":"own","epoch":1,"commit_id":"122e37a4-3ecf-8427-e059-dfc8f2493cc2","changes":0,"rejected":0,"committed_at":"2027-01-02T06:30:09.798222+00:00"}, 
 {"target":"jumps","load_version":1,"writer":"own","epoch":1,"commit_id":"7f63c731-095a-4c41-998e-c2d437842169","changes":1,"rejected":0,"committed_at":"2027-01-02T06:30:09.798222+00:00"}, 
 {"target":"sold","load_version":0,"writer":"own","epoch":1,"commit_id":"12e73661-cecf-8427-e0d6-d4a50f680e22","changes":0,"rejected":0,"committed_at":"2027-01-02T06:30:09.834047+00:00"}, 
 {"target":"sold","load_version":1,"writer":"own","epoch":1,"commit_id":"ed44b03d-46ea-400c-8bf5-e54840774046","changes":3,"rejected":0,"committed_at":"2027-01-02T06:30:09.834047+00:00"}, 
 {"target":"visited","load_version":2,"writer":"own","epoch":1,"commit_id":"a2e88d07-5f45-4cd7-b52a-d78935a3d2ad","changes":1,"rejected":0,"committed_at":"2027-01-02T06:30:14.785484+00:00"}]');
CREATE TABLE tidemark_rejects (target text, writer text, load_version bigint, reason text, detail text, operation text, record jsonb, rejected_at timestamp with time zone, tidemark_row bigint, PRIMARY KEY (tidemark_row));
COMMENT ON TABLE tidemark_rejects IS 'tidemark format 1';
INSERT INTO tidemark_rejects SELECT * FROM json_populate_recordset(null::tidemark_rejects, NULL);
CREATE TABLE tidemark_stage_own_jumps_fb19aee4 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), id text, step text, product text, tidemark_pack_header text, tidemark_pack text[], PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_own_jumps_fb19aee4 IS 'tidemark format 2';
INSERT INTO tidemark_stage_own_jumps_fb19aee4 SELECT * FROM json_populate_recordset(null::tidemark_stage_own_jumps_fb19aee4, NULL);
CREATE TABLE tidemark_stage_own_sold_bd382b17 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), ws text, category text, qty text, tidemark_pack_header text, tidemark_pack text[], PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_own_sold_bd382b17 IS 'tidemark format 2';
INSERT INTO tidemark_stage_own_sold_bd382b17 SELECT * FROM json_populate_recordset(null::tidemark_stage_own_sold_bd382b17, NULL);
CREATE TABLE tidemark_stage_own_steps_49432c3b (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), ws text, step text, earlier text, tidemark_pack_header text, tidemark_pack text[], PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_own_steps_49432c3b IS 'tidemark format 2';
INSERT INTO tidemark_stage_own_steps_49432c3b SELECT * FROM json_populate_recordset(null::tidemark_stage_own_steps_49432c3b, NULL);
CREATE TABLE tidemark_stage_own_visited_3d4ce5a8 (tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean, tidemark_process_ms bigint, tidemark_refusal text, tidemark_commit_ms bigint, tidemark_operation character(1), ws text, n text, tidemark_pack_header text, tidemark_pack text[], PRIMARY KEY (tidemark_attempt, tidemark_sequence));
COMMENT ON TABLE tidemark_stage_own_visited_3d4ce5a8 IS 'tidemark format 2';
INSERT INTO tidemark_stage_own_visited_3d4ce5a8 SELECT * FROM json_populate_recordset(null::tidemark_stage_own_visited_3d4ce5a8, NULL);
CREATE TABLE tidemark_writers (target text, writer text, epoch bigint, PRIMARY KEY (target, writer));
COMMENT ON TABLE tidemark_writers IS 'tidemark format 1';
INSERT INTO tidemark_writers SELECT * FROM json_populate_recordset(null::tidemark_writers, '[{"target":"steps","writer":"own","epoch":1}, 
 {"target":"jumps","writer":"own","epoch":1}, 
 {"target":"sold","writer":"own","epoch":1}, 
 {"target":"visited","writer":"own","epoch":1}]');
CREATE TABLE visited (ws timestamp(3) without time zone, n integer, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws));
COMMENT ON TABLE visited IS 'created by tidemark';
INSERT INTO visited SELECT * FROM json_populate_recordset(null::visited, '[{"ws":"2025-01-01T01:00:00","n":1,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T06:30:09.681+00:00","load_time":"2027-01-02T06:30:09.794911+00:00","load_version":1}, 
 {"ws":"2025-01-01T03:00:00","n":1,"event_time":"2025-01-01T03:00:00","process_time":"2027-01-02T06:30:14.765+00:00","load_time":"2027-01-02T06:30:14.785484+00:00","load_version":2}]');
