CREATE TABLE IF NOT EXISTS "public"."tidemark_polled_by_trigger_e972e2be_ae7be2" (tidemark_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tidemark_time timestamp(3) DEFAULT (clock_timestamp() AT TIME ZONE 'UTC'), "id" bigint);
COMMENT ON TABLE "public"."tidemark_polled_by_trigger_e972e2be_ae7be2" IS 'Tidemark trigger log, format 1';
CREATE OR REPLACE FUNCTION "public"."tidemark_polled_by_trigger_e972e2be_ae7be2"() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'BEGIN IF TG_OP = ''DELETE'' OR (TG_OP = ''UPDATE'' AND ROW(OLD."id")::text <> ROW(NEW."id")::text) THEN INSERT INTO "public"."tidemark_polled_by_trigger_e972e2be_ae7be2" ("id") VALUES (OLD."id"); END IF; IF TG_OP <> ''DELETE'' THEN INSERT INTO "public"."tidemark_polled_by_trigger_e972e2be_ae7be2" ("id") VALUES (NEW."id"); END IF; RETURN NULL; END';
REVOKE ALL ON FUNCTION "public"."tidemark_polled_by_trigger_e972e2be_ae7be2"() FROM PUBLIC;
DROP TRIGGER IF EXISTS "tidemark_polled_by_trigger_e972e2be_ae7be2" ON "public"."m1";
CREATE TRIGGER "tidemark_polled_by_trigger_e972e2be_ae7be2" AFTER INSERT OR UPDATE OR DELETE ON "public"."m1" FOR EACH ROW EXECUTE FUNCTION "public"."tidemark_polled_by_trigger_e972e2be_ae7be2"();
ALTER TABLE "public"."m1" ENABLE ALWAYS TRIGGER "tidemark_polled_by_trigger_e972e2be_ae7be2";
INSERT INTO "public"."tidemark_polled_by_trigger_e972e2be_ae7be2" DEFAULT VALUES;
