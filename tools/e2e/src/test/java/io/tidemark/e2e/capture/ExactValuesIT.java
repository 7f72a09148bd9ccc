package io.tidemark.e2e.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.ChangesTimeZone;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Outcome;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Captured values are the source's own, whatever the JVM's zone and however many their digits. */
@ChangesTimeZone
class ExactValuesIT {
    @TempDir Path folder;

    /** Copies row 1 by the snapshot and row 2 as a change, by the log and by triggers. */
    private List<TestTopic> copyTwoRows(TestDatabase database, String columns, String insert)
            throws Exception {
        CaptureJob capture = new CaptureJob(folder);
        List<TestTopic> copies =
                Stream.of("method=log", "method=trigger")
                        .map(
                                method ->
                                        capture.copy(
                                                database, "m", columns, "", new String[] {method}))
                        .toList();
        try (Cli job = capture.start()) {
            capture.awaitSnapshots(job);
            database.execute(insert.formatted(2));
            for (TestTopic copy : copies) {
                job.until(() -> assertThat(copy.table()).hasSize(2));
            }
        }
        return copies;
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aTimeThatTheJvmsZoneOrCalendarSkipsIsKept(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
            database.execute(
                    database.pick(
                            """
                            CREATE DOMAIN moment AS timestamp;
                            CREATE TABLE m (id int PRIMARY KEY, a timestamp, b moment, c timestamp, d date,
                              e timestamp[] DEFAULT '{2025-03-09 02:30, NULL}', f date[] DEFAULT '{1582-10-10}',
                              g timestamptz[] DEFAULT '{1500-01-01 08:00+08}');
                            """,
                            "CREATE TABLE m (id int PRIMARY KEY, a datetime, b datetime(6), c"
                                    + " datetime, d date)"));
            String insert =
                    "INSERT INTO m (id, a, b, c, d) VALUES (%d, '2025-03-09 02:30', '2025-03-09"
                            + " 02:30', '1582-10-10 08:00', '1582-10-10')";
            database.execute(insert.formatted(1));
            String columns =
                    "id INT PRIMARY KEY NOT ENFORCED, a TIMESTAMP(6), b TIMESTAMP(6), c"
                            + " TIMESTAMP(6), d DATE"
                            + database.pick(
                                    ", e ARRAY<TIMESTAMP(6)>, f ARRAY<DATE>, g"
                                            + " ARRAY<TIMESTAMP_LTZ(6)>",
                                    "");
            List<TestTopic> copies = copyTwoRows(database, columns, insert);

            String values =
                    "'a':'2025-03-09 02:30:00','b':'2025-03-09 02:30:00','c':'1582-10-10"
                            + " 08:00:00','d':'1582-10-10'"
                            + database.pick(
                                    ",'e':['2025-03-09"
                                            + " 02:30:00',null],'f':['1582-10-10'],'g':['1500-01-01"
                                            + " 00:00:00Z']",
                                    "");
            for (TestTopic copy : copies) {
                assertThat(copy.read())
                        .filteredOn(message -> message.value() != null)
                        .allSatisfy(
                                message ->
                                        assertThat(message.value().replace('"', '\''))
                                                .contains(values));
            }
        }
    }

    @Test
    void aNumberThatIsNotFiniteIsTheSameByEveryMethod() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            String insert =
                    "INSERT INTO m VALUES (%d, 'NaN', 'Infinity', '-Infinity', 'NaN', '{1.5, NaN,"
                            + " NULL, -Infinity}', '{NaN}')";
            database.execute(
                    """
                    CREATE DOMAIN amount AS numeric(9, 2);
                    CREATE TABLE m (id int PRIMARY KEY, a numeric(9, 2), b numeric, c numeric, d amount, e numeric[], f numeric(9, 2)[]);
                    """
                            + insert.formatted(1));
            String columns =
                    "id INT PRIMARY KEY NOT ENFORCED, a DOUBLE, b DOUBLE, c STRING, d STRING, e"
                            + " ARRAY<STRING>, f ARRAY<DOUBLE>";
            List<TestTopic> copies = copyTwoRows(database, columns, insert);

            assertThat(copies.stream().flatMap(copy -> copy.read().stream()))
                    .filteredOn(message -> message.value() != null)
                    .extracting(message -> message.value().replace('"', '\''))
                    .allSatisfy(
                            message ->
                                    assertThat(message)
                                            .contains(
                                                    "'a':'NaN','b':'Infinity','c':'-Infinity','d':'NaN','e':['1.5','NaN',null,'-Infinity'],'f':['NaN']"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void initDeclaresAScaleThatHoldsTheValuesThatExist(DatabaseProduct product) throws Exception {
        try (TestDatabase database = TestDatabase.create(product)) {
            String fine = "0.1234567890123456789012345";
            String large = "-123456789012345678901234567890.5";
            String both = "123456789012345678901234567890.1234567890123456789012345";
            database.execute(
                    "CREATE TABLE m (id int PRIMARY KEY, fine %s, big %1$s, vast %1$s, unset %1$s%s)"
                            .formatted(
                                    database.pick("numeric", "decimal(65, 30)"),
                                    database.pick(
                                            ", list numeric[] DEFAULT '{1, " + fine + "}'", "")));
            database.execute(
                    "INSERT INTO m (id, fine, big, vast) VALUES (1, %s, %s, %s), (2, 10, 0, %s)"
                            .formatted(fine, large, both, database.pick("'NaN'", "NULL")));

            Outcome written = Cli.call("init", database.url(), "m", "--to", folder.toString());

            assertThat(written.lines()).hasSize(2);
            String script = Files.readString(folder.resolve("ingest.sql"));
            String source =
                    script.substring(0, script.indexOf("CREATE DATABASE topics"))
                            .replaceFirst("'method' *= '\\w+'", "'startup' = 'snapshot'");
            String row =
                    Cli.run(
                                    folder,
                                    source + "SELECT * FROM captured WHERE id = 1;",
                                    "--output",
                                    "jsonl")
                            .out();
            assertThat(row).contains("\"fine\":" + fine, "\"big\":" + large, "\"vast\":\"" + both);
            assertThat(row).contains(database.pick("," + fine + "]", "}"));
            assertThat(written.err())
                    .contains("column 'fine'", "is rounded", "column 'vast'", "STRING");
        }
    }
}
