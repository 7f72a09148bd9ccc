CREATE TABLE jumps (id integer, step bigint, product integer, event_time timestamp(6) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (product, id));
COMMENT ON TABLE jumps IS 'created by tidemark';
INSERT INTO jumps SELECT * FROM json_populate_recordset(null::jumps, '[{"id":51,"step":4,"product":2,"event_time":null,"process_time":"2027-01-02T07:05:44.497+00:00","load_time":"2027-01-02T07:05:44.570115+00:00","load_version":1}]');
CREATE TABLE sold (ws timestamp(3) without time zone, category text, qty bigint, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws, category));
COMMENT ON TABLE sold IS 'created by tidemark';
INSERT INTO sold SELECT * FROM json_populate_recordset(null::sold, '[{"ws":"2025-01-01T01:00:00","category":"a","qty":50,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T07:05:44.491+00:00","load_time":"2027-01-02T07:05:44.60316+00:00","load_version":1}, 
 {"ws":"2025-01-01T02:00:00","category":"b","qty":5,"event_time":"2025-01-01T02:00:00","process_time":"2027-01-02T07:05:44.492+00:00","load_time":"2027-01-02T07:05:44.60316+00:00","load_version":1}, 
 {"ws":"2025-01-01T03:00:00","category":"b","qty":9,"event_time":"2025-01-01T03:00:00","process_time":"2027-01-02T07:05:44.492+00:00","load_time":"2027-01-02T07:05:44.60316+00:00","load_version":1}]');
CREATE TABLE steps (ws timestamp(3) without time zone, step bigint, earlier bigint, event_time timestamp(3) without time zone, process_time timestamp(6) with time zone, load_time timestamp(6) with time zone, load_version bigint, PRIMARY KEY (ws));
COMMENT ON TABLE steps IS 'created by tidemark';
INSERT INTO steps SELECT * FROM json_populate_recordset(null::steps, '[{"ws":"2025-01-01T01:00:00","step":0,"earlier":null,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T07:05:44.489+00:00","load_time":"2027-01-02T07:05:44.560506+00:00","load_version":1}, 
 {"ws":"2025-01-01T02:00:00","step":4,"earlier":50,"event_time":"2025-01-01T02:00:00","process_time":"2027-01-02T07:05:44.489+00:00","load_time":"2027-01-02T07:05:44.560506+00:00","load_version":1}, 
 {"ws":"2025-01-01T03:00:00","step":4,"earlier":1,"event_time":"2025-01-01T03:00:00","process_time":"2027-01-02T07:05:44.489+00:00","load_time":"2027-01-02T07:05:44.560506+00:00","load_version":1}]');
CREATE TABLE tidemark_commits (target text, load_version bigint, writer text, epoch bigint, commit_id uuid, changes bigint, rejected bigint, committed_at timestamp with time zone, PRIMARY KEY (target, load_version), UNIQUE (commit_id));
COMMENT ON TABLE tidemark_commits IS 'tidemark format 1';
INSERT INTO tidemark_commits SELECT * FROM json_populate_recordset(null::tidemark_commits, '[{"target":"steps","load_version":0,"writer":"own","epoch":1,"commit_id":"1c09fecd-2ecf-8427-e0ad-f30e09e788c5","changes":0,"rejected":0,"committed_at":"2027-01-02T07:05:44.560506+00:00"}, 
 {"target":"steps","load_version":1,"writer":"own","epoch":1,"commit_id":"f7429108-e9cf-48d5-a386-3efab83f2c9f","changes":3,"rejected":0,"committed_at":"2027-01-02T07:05:44.560506+00:00"}, 
 {"target":"jumps","load_version":0,"writer":"own","epoch":1,"commit_id":"1b7d9ad3-5ecf-8427-e0c2-d5d8b76080ee","changes":0,"rejected":0,"committed_at":"2027-01-02T07:05:44.570115+00:00"}, 
 {"target":"visited","load_version":0,"writer":"own","epoch":1,"commit_id":"13cfcea4-eecf-8427-e06c-83ec6c7cf943","changes":0,"rejected":0,"committed_at":"2027-01-02T07:05:44.582117+00:00"}, 
 {"target":"jumps","load_version":1,"writer":"own","epoch":1,"commit_id":"c143e5e6-492a-459a-ad88-1271795121ba","changes":1,"rejected":0,"committed_at":"2027-01-02T07:05:44.570115+00:00"}, 
 {"target":"visited","load_version":1,"writer":"own","epoch":1,"commit_id":"8fb0975b-6d7c-4efc-9aca-fbd8ad2b3c38","changes":1,"rejected":0,"committed_at":"2027-01-02T07:05:44.582117+00:00"}, 
 {"target":"sold","load_version":0,"writer":"own","epoch":1,"commit_id":"181331eb-decf-8427-e055-9486d001e84f","changes":0,"rejected":0,"committed_at":"2027-01-02T07:05:44.60316+00:00"}, 
 {"target":"sold","load_version":1,"writer":"own","epoch":1,"commit_id":"8103044e-54d2-4cd0-b673-5ecbd1daf972","changes":3,"rejected":0,"committed_at":"2027-01-02T07:05:44.60316+00:00"}, 
 {"target":"visited","load_version":2,"writer":"own","epoch":1,"commit_id":"44184025-d5c8-4fbd-93db-216127332ef8","changes":1,"rejected":0,"committed_at":"2027-01-02T07:05:49.616142+00:00"}]');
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
INSERT INTO visited SELECT * FROM json_populate_recordset(null::visited, '[{"ws":"2025-01-01T01:00:00","n":1,"event_time":"2025-01-01T01:00:00","process_time":"2027-01-02T07:05:44.478+00:00","load_time":"2027-01-02T07:05:44.582117+00:00","load_version":1}, 
 {"ws":"2025-01-01T03:00:00","n":1,"event_time":"2025-01-01T03:00:00","process_time":"2027-01-02T07:05:49.579+00:00","load_time":"2027-01-02T07:05:49.616142+00:00","load_version":2}]');
