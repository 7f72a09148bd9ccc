package io.tidemark.e2e.mirror;

import static io.tidemark.common.jdbc.DatabaseProduct.POSTGRESQL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Between two databases of one kind, each column keeps its type and its value, by a scan and by the
 * log.
 */
class MirrorTypesIT {
    /** Each has a type, and then values of it. */
    private static final String POSTGRES_COLUMNS =
            """
            boolean | true | false
            smallint | -32768 | 0
            numeric | 'NaN' | 123456789012345678901234567890123456789012345.6789012345678901234567890
            numeric(50, 20) | 1.5 | -0.00000000000000000001
            numeric(8, 3) | 1.500 | 'NaN'
            real | 0.1 | '-Infinity'
            double precision | 1e-320 | '-0'
            money | 1234.56 | -0.01
            char(4) | 'a' | ''
            varchar(7) | E'a\\\\b\\t\\n' | '北京😀'
            uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | NULL
            json | '{"b": 1,  "a": [1.50]}' | '"x"'
            jsonb | '{"b": 1, "a": 1e400}' | 'null'
            xml | '<a>b</a>' | 'text'
            bytea | '\\x00ff' | ''
            date | 'infinity' | '0044-03-15 BC'
            time | '23:59:59.999999' | '24:00:00'
            timetz | '08:00:00.5+05:30' | '00:00-12'
            timestamp(3) | '-infinity' | '12345-01-01 00:00:00.123'
            timestamptz | '2025-06-01 08:00:00.000001+08' | '0001-01-01 00:00+14'
            interval | '1 year -2 days +03:00:00.5' | '-1 mon'
            interval day to second(2) | '3 days 00:00:01.25' | '0'
            bit(3) | B'101' | B'000'
            varbit | B'1' | B''
            inet | '10.0.0.1/8' | '::1'
            point | '(1.5,2)' | '(0,0)'
            box[] | ARRAY[box '(1,1),(0,0)', box '(2,2),(1,1)'] | '{}'
            tsvector | 'a:1 ''b c''' | ''
            int4range | '[1,5)' | 'empty'
            int[] | '[0:1]={1,NULL}' | '{{1,2},{3,4}}'
            varchar(4)[] | '{"a,b","NULL",NULL}' | '{}'
            bytea[] | ARRAY['\\x01'::bytea] | '{}'
            jsonb[] | ARRAY['{"a": 1}'::jsonb] | '{}'
            oid | 4294967295 | 0
            mood | 'sad' | 'it''s ok'
            mood[] | '{sad,"it''s ok"}' | '{NULL}'
            """;

    private static final String MYSQL_COLUMNS =
            """
            tinyint(1) | 2 | -128
            mediumint unsigned | 16777215 | 0
            int(5) unsigned zerofill | 7 | 0
            bigint unsigned | 18446744073709551615 | 0
            decimal(65, 30) | 12345678901234567890123456789012345.123456789012345678901234567890 | -0.000000000000000000000000000001
            decimal(8, 3) | 1.5 | 0
            float | 3.40282e38 | 0.1
            double | 1e-300 | 123456789012345680
            bit(1) | 1 | 0
            bit(64) | 18446744073709551615 | 5
            year | 2155 | 0
            char(4) | 'a ' | ''
            varchar(7) CHARACTER SET latin1 | 'é''\\\\' | ' '
            text | '北京😀' | 'a\\0b'
            enum('a', 'b,c', 'it''s') | 'b,c' | 'it''s'
            set('a', 'b') | 'b,a' | ''
            json | '{"b": 1, "a": [1.5, "x"]}' | 'null'
            binary(3) | x'01' | x''
            blob | x'00ff' | x''
            date | '0001-01-01' | '0000-00-00'
            date | '2025-00-00' | NULL
            time(6) | '-838:59:59' | '100:00:00.000001'
            time(2) | '-00:00:01.25' | '08:00:00'
            datetime(6) | '9999-12-31 23:59:59.999999' | '0000-00-00 00:00:00'
            datetime | '2025-06-00 08:00:00' | '2025-06-01 08:00:00'
            timestamp(3) NULL | '2038-01-19 03:14:07.5' | '0000-00-00 00:00:00'
            geometry | ST_GeomFromText('POINT(1 2)', 4326) | ST_GeomFromText('LINESTRING(0 0, 1 1)')
            point | point(1.5, 2) | NULL
            """;

    @TempDir Path folder;

    private static List<String> part(String columns, int place) {
        return columns.lines().map(line -> line.split(" \\| ", -1)[place]).toList();
    }

    private static String definitions(String columns) {
        List<String> types = part(columns, 0);
        return IntStream.range(0, types.size())
                .mapToObj(i -> "c" + i + " " + types.get(i))
                .collect(joining(", "));
    }

    private static void insert(TestDatabase shop, String columns, int firstId) throws SQLException {
        for (String table : List.of("keyed", "bag")) {
            for (int row = 0; row < 2; row++) {
                shop.execute(
                        "INSERT INTO %s VALUES (%s, %s)"
                                .formatted(
                                        table,
                                        firstId + row,
                                        String.join(", ", part(columns, row + 1))));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 1", "POSTGRESQL, 2", "MYSQL, 1", "MYSQL, 2"})
    void eachTypeAndValueIsKeptAndAnAuditFindsNothingToMend(DatabaseProduct product, int jobs)
            throws Exception {
        try (Mirrored mirror = new Mirrored(product, product)) {
            TestDatabase shop = mirror.source;
            String columns = shop.pick(POSTGRES_COLUMNS, MYSQL_COLUMNS);
            shop.execute(shop.pick("CREATE TYPE mood AS ENUM ('sad', 'it''s ok')", "DO 0"));
            shop.execute("CREATE TABLE keyed (id int PRIMARY KEY, " + definitions(columns) + ")");
            mirror.createBag("bag", "id int, " + definitions(columns));
            insert(shop, columns, 1);
            String source = jobs == 1 ? mirror.oneJob() : mirror.ingest();

            try (Cli job =
                            Cli.start(
                                    folder.resolve("first"),
                                    source.replace(
                                            "'capture',",
                                            "'capture', 'compare-interval' = '1 s',"));
                    Cli merge =
                            jobs == 1 ? job : Cli.start(folder.resolve("second"), mirror.merge())) {
                merge.until(() -> assertSame(mirror, columns));
                insert(shop, columns, 11);
                shop.execute("DELETE FROM bag WHERE id = 1; UPDATE bag SET id = 3 WHERE id = 2");
                merge.until(() -> assertSame(mirror, columns));
                long commits = mirror.target.number("SELECT count(*) FROM tidemark_commits");

                // Only an audit finds this row, and it must send no other.
                shop.execute(
                        shop.pick(
                                "DO $$ BEGIN EXECUTE (SELECT format('ALTER PUBLICATION %I SET"
                                    + " (publish = ''update, delete, truncate'')', pubname) FROM"
                                    + " pg_publication); INSERT INTO keyed (id) VALUES (21); INSERT"
                                    + " INTO bag (id) VALUES (21); EXECUTE (SELECT format('ALTER"
                                    + " PUBLICATION %I SET (publish = ''insert, update, delete,"
                                    + " truncate'')', pubname) FROM pg_publication); END $$",
                                "SET sql_log_bin = 0; INSERT INTO keyed (id) VALUES (21); INSERT"
                                        + " INTO bag (id) VALUES (21); SET sql_log_bin = 1"));
                merge.until(() -> assertSame(mirror, columns));
                assertThat(
                                mirror.target.number(
                                        "SELECT sum(changes) FROM tidemark_commits WHERE"
                                                + " load_version > "
                                                + commits))
                        .isEqualTo(2);
                assertThat(mirror.target.number("SELECT sum(changes) FROM tidemark_commits"))
                        .isEqualTo(4 + 4 + 3 + 2);
            }
            String types =
                    shop.pick(
                            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                                    + " WHERE attrelid = 'keyed'::regclass AND attnum > 0",
                            "SELECT column_name, column_type, collation_name FROM"
                                + " information_schema.columns WHERE table_schema = database() AND"
                                + " table_name = 'keyed'");
            assertThat(mirror.target.rows(types)).isEqualTo(shop.rows(types));
            if (jobs == 1) {
                assertThat(Cli.verify(folder.resolve("first")).lines()).isEmpty();
            }
        }
    }

    private static void assertSame(Mirrored mirror, String columns) throws SQLException {
        String cells =
                IntStream.range(0, part(columns, 0).size())
                        .mapToObj(
                                i ->
                                        mirror.source
                                                .pick(
                                                        "concat(c%s, c%1$s IS NULL)",
                                                        "hex(CAST(c%s AS BINARY))")
                                                .formatted(i))
                        .collect(joining(", "));
        assertThat(mirror.rows("SELECT detail FROM tidemark_rejects")).isEmpty();
        for (String table : List.of("keyed", "bag")) {
            String query = "SELECT concat_ws(' | ', id, " + cells + ") FROM " + table;
            mirror.rows("SELECT 1 FROM " + table);
            assertThat(mirror.target.rows(query)).isEqualTo(mirror.source.rows(query));
        }
    }

    @Test
    void enumsGainLabelsAndOtherTypesOfTheSourceArriveAsTheirBaseOrTheirText() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    """
                    CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TYPE pair AS (a int, b text);
                    CREATE DOMAIN flag AS boolean; CREATE DOMAIN strict_flag AS flag NOT NULL;
                    CREATE TABLE t (id int PRIMARY KEY, m mood, ms mood[], p pair, f strict_flag, twice int GENERATED ALWAYS AS (2 * id) STORED);
                    INSERT INTO t VALUES (1, 'ok', '{ok}', (1, 'x y'), true)
                    """);
            try (Cli job = Cli.start(folder, mirror.oneJob())) {
                job.until(mirror::assertAllEqual);
                shop.execute("ALTER TYPE mood ADD VALUE 'glad'");
                shop.execute("ALTER TYPE mood ADD VALUE 'so so'");
                shop.execute("INSERT INTO t VALUES (2, 'glad', '{\"so so\"}', NULL, false)");
                job.until(mirror::assertAllEqual);
                shop.execute("ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'");
                job.until(mirror::assertAllEqual);
            }
            assertThat(
                            mirror.rows(
                                    "SELECT pg_typeof(m), pg_typeof(ms), pg_typeof(p), pg_typeof(f)"
                                            + " FROM t LIMIT 1"))
                    .containsExactly("mood,mood[],text,boolean");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = DatabaseProduct.class,
            names = {"MYSQL", "CLICKHOUSE"})
    void elsewhereATypeThatWeDoNotKnowArrivesAsItsText(DatabaseProduct to) throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, to)) {
            mirror.source.execute(
                    """
                    CREATE TABLE t (id uuid PRIMARY KEY, i interval, n numeric, a int[], j jsonb, at time);
                    INSERT INTO t VALUES (gen_random_uuid(), '1 day 02:00', 1e-50, '{1,2}', '{"a": 1}', '08:00:00.123456')
                    """);
            assertThat(
                            Cli.run(
                                            folder,
                                            mirror.shop("'startup' = 'snapshot'")
                                                    + mirror.copyOf("shop"))
                                    .lines())
                    .isEmpty();

            mirror.assertAllEqual();
            assertThat(Cli.verify(folder).lines()).isEmpty();
        }
    }

    @Test
    void aSingleTableKeepsTheTypesOfTheColumnsThatItSelects() throws Exception {
        try (Mirrored mirror = new Mirrored(POSTGRESQL, POSTGRESQL)) {
            TestDatabase shop = mirror.source;
            shop.execute(
                    """
                    CREATE TYPE mood AS ENUM ('sad', 'ok');
                    CREATE TABLE t (id uuid PRIMARY KEY, doc jsonb, took interval, tags text[], m mood, name text, blobs bytea[]);
                    INSERT INTO t VALUES (gen_random_uuid(), '{"a": 1}', '1 day', '{"a b",NULL}', 'ok', 'x', ARRAY['\\x01'::bytea])
                    """);
            String script =
                    mirror.shop()
                            + mirror.copyOf("shop", "'audit-columns' = 'false'")
                                    .replace(" AS DATABASE shop", "")
                            + "CREATE TABLE dw.t AS SELECT * FROM shop.t; CREATE TABLE dw.some AS"
                            + " SELECT id AS code, UPPER(doc) AS loud, took FROM shop.t WHERE name"
                            + " = 'x';";
            try (Cli job = Cli.start(folder, script)) {
                job.until(
                        () ->
                                assertThat(
                                                mirror.rows(
                                                        "SELECT id, doc, took, tags, m, blobs FROM"
                                                                + " t"))
                                        .isEqualTo(
                                                shop.rows(
                                                        "SELECT id, doc, took, tags, m, blobs FROM"
                                                                + " t")));
                shop.execute(
                        "INSERT INTO t VALUES (gen_random_uuid(), '[]', '-1 mon +2 days', '{}',"
                                + " 'sad', 'x', '{}')");
                job.until(
                        () ->
                                assertThat(
                                                mirror.rows(
                                                        "SELECT id, doc, took, tags, m, blobs FROM"
                                                                + " t"))
                                        .isEqualTo(
                                                shop.rows(
                                                        "SELECT id, doc, took, tags, m, blobs FROM"
                                                                + " t")));
                job.until(
                        () ->
                                assertThat(
                                                mirror.rows(
                                                        "SELECT pg_typeof(code), pg_typeof(loud),"
                                                                + " pg_typeof(took) FROM \"some\""))
                                        .containsExactly(
                                                "uuid,text,interval", "uuid,text,interval"));
            }
            assertThat(
                            mirror.rows(
                                    "SELECT pg_typeof(id), pg_typeof(doc), pg_typeof(took),"
                                            + " pg_typeof(blobs) FROM t LIMIT 1"))
                    .containsExactly("uuid,jsonb,interval,bytea[]");
            assertThat(Cli.verify(folder).lines()).isEmpty();
        }
    }
}
