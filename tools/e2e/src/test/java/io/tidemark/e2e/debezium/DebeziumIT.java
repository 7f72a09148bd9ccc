package io.tidemark.e2e.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.net.URI;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What Debezium 3 writes with its default settings gives the source's table. */
@Tag("long")
class DebeziumIT {
    private static final String IN_POSTGRES =
            """
            CREATE TABLE m (id int PRIMARY KEY, name text, amount numeric(10, 2), volts float8,
              ok boolean, day date, tod time, fine timestamp, coarse timestamp(3), instant timestamptz,
              raw bytea, body text);
            ALTER TABLE m ALTER body SET STORAGE EXTERNAL
            """;
    private static final String IN_MYSQL =
            """
            SET time_zone = '+00:00';
            CREATE TABLE m (id int PRIMARY KEY, name text, amount decimal(10, 2), volts double,
              ok boolean, day date, tod time, fine datetime(6), coarse datetime(3), instant timestamp(6) NULL,
              raw varbinary(9), body text)
            """;

    /** 1,409.50 and -26,588.24 are "AiaW" and "1234" in base64. */
    private static final String SNAPSHOT =
            """
            INSERT INTO m VALUES
              (1, 'Zoë', 12.50, 230.5, true, '2025-06-01', '00:00:05', '2025-06-01 08:00:00.123456', '2025-06-01 08:00:00.123', '2025-06-01 08:00:00.5', 'abc', repeat('long', 3000)),
              (2, '', -26588.24, -0.25, false, '1969-07-20', '23:59:59', '1969-07-20 20:17:40', '1969-07-20 20:17:40', '1999-12-31 23:59:59', '', 'short'),
              (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
              (4, 'gone', 1, 1, true, '2025-06-01', '08:00', '2025-06-01', '2025-06-01', '2025-06-01', 'x', 'x')
            """;

    private static final String CHANGES =
            """
            UPDATE m SET amount = 1409.50 WHERE id = 1;
            UPDATE m SET id = 5 WHERE id = 2;
            DELETE FROM m WHERE id = 4;
            INSERT INTO m (id, name, day, fine, coarse) VALUES (6, '北京', '9999-12-31', '9999-12-31 23:59:59', '2999-12-31'), (7, 'brief', NULL, NULL, NULL);
            DELETE FROM m WHERE id = 7;
            UPDATE m SET name = 'last' WHERE id = 3
            """;

    /** Without a key index, a copy could not fill in the body that PostgreSQL leaves out. */
    private static final String COPY =
            """
            CREATE TABLE FORM (id INT PRIMARY KEY NOT ENFORCED, name STRING, amount DECIMAL(10, 2), volts DOUBLE,
              ok BOOLEAN, `day` DATE, tod TIME(6), fine TIMESTAMP(6), coarse TIMESTAMP(3), instant TIMESTAMP_LTZ(6),
              `raw` BYTES, body STRING) WITH (%s);
            CREATE TABLE FORM_copy WITH (%s) LIKE FORM (EXCLUDING OPTIONS);
            INSERT INTO FORM_copy SELECT * FROM FORM;
            """;

    private record Form(String name, boolean schemas, boolean flat) {}

    private static final List<Form> FORMS =
            List.of(
                    new Form("with_schemas", true, false),
                    new Form("without_schemas", false, false),
                    new Form("flat_with_schemas", true, true),
                    new Form("flat_without_schemas", false, true));

    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void eachFormOfItsOutputGivesTheSourcesTable(DatabaseProduct product) throws Exception {
        try (TestDatabase source = TestDatabase.create(product);
                TestDatabase target = TestDatabase.create(product)) {
            source.execute(source.pick("SET TIME ZONE 'UTC';" + IN_POSTGRES, IN_MYSQL));
            target.execute(source.pick("SET TIME ZONE 'UTC'", "SET time_zone = '+00:00'"));
            source.execute(SNAPSHOT);
            List<String> connectors = new ArrayList<>();
            StringBuilder script = new StringBuilder();
            for (Form form : FORMS) {
                connectors.add(connector(source, form));
                script.append(copy(source, form, target));
            }

            try (KafkaConnect connect = new KafkaConnect(folder, connectors);
                    Cli job = Cli.start(folder, script.toString())) {
                job.until(() -> assertCopied(connect, source, target));
                source.execute(CHANGES);
                job.until(() -> assertCopied(connect, source, target));
            }
            assertThat(Cli.rejects(folder)).isEmpty();
        }
    }

    private static void assertCopied(KafkaConnect connect, TestDatabase source, TestDatabase target)
            throws Exception {
        connect.assertRunning();
        for (Form form : FORMS) {
            assertThat(rows(target, form.name())).as(form.name()).isEqualTo(rows(source, "m"));
        }
    }

    private static List<String> rows(TestDatabase database, String table) throws SQLException {
        return database.rows(
                "SELECT id, name, amount, volts, ok, day, %s, fine, coarse, instant, raw, md5(body) FROM %s"
                        .formatted(database.pick("tod", "CAST(tod AS time)"), table));
    }

    private static String copy(TestDatabase source, Form form, TestDatabase target) {
        String topic = prefix(source, form) + "." + source.pick("public", source.name()) + ".m";
        String options =
                new TestTopic(Servers.kafka(), topic).options()
                        + (form.schemas() ? "" : ", 'decimal-encoding' = 'base64'")
                        + source.pick(", 'key-index' = 'always'", "");
        return COPY.replace("FORM", form.name())
                .formatted(options, target.options("merge", form.name()));
    }

    private static String prefix(TestDatabase source, Form form) {
        return source.name() + "_" + form.name();
    }

    private static String connector(TestDatabase source, Form form) {
        URI server = URI.create(source.url().substring("jdbc:".length()));
        String common =
                """
                name=%s
                topic.prefix=%1$s
                database.hostname=%s
                database.port=%d
                key.converter=org.apache.kafka.connect.json.JsonConverter
                key.converter.schemas.enable=%s
                value.converter=org.apache.kafka.connect.json.JsonConverter
                value.converter.schemas.enable=%4$s
                topic.creation.default.partitions=2
                topic.creation.default.replication.factor=1
                """
                        .formatted(
                                prefix(source, form),
                                server.getHost(),
                                server.getPort(),
                                form.schemas());
        String database =
                source.pick(
                                """
                                connector.class=io.debezium.connector.postgresql.PostgresConnector
                                database.user=postgres
                                database.dbname=%1$s
                                plugin.name=pgoutput
                                slot.name=%2$s
                                publication.name=%2$s
                                """,
                                """
                                connector.class=io.debezium.connector.mysql.MySqlConnector
                                database.user=root
                                database.include.list=%1$s
                                database.server.id=%3$d
                                schema.history.internal.kafka.topic=%2$s.history
                                schema.history.internal.kafka.bootstrap.servers=%4$s
                                """)
                        .formatted(
                                source.name(),
                                prefix(source, form),
                                90_000 + FORMS.indexOf(form),
                                Servers.kafka());
        String flattening =
                """
                transforms=flat
                transforms.flat.type=io.debezium.transforms.ExtractNewRecordState
                """;
        return common + database + (form.flat() ? flattening : "");
    }
}
