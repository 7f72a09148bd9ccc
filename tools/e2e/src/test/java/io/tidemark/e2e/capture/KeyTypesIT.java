package io.tidemark.e2e.capture;

import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scan and PostgreSQL's log give the same keys, of whatever type. */
class KeyTypesIT {
    /** The values of the key's first column are made from a row's number, n. */
    private record Key(String stored, String declared, String value, String asInTopic) {}

    private static final List<Key> KEYS =
            List.of(
                    new Key("bytea", "BYTES", "int4send(n)", "encode(k, 'base64')"),
                    new Key("boolean", "BOOLEAN", "n % 2 = 0", "k::text"),
                    new Key("inet", "STRING", "'10.0.0.0'::inet + n", "k"),
                    new Key("mood", "STRING", "(enum_range(NULL::mood))[n % 2 + 1]", "k"),
                    new Key("positive", "INT", "n", "k"));

    @TempDir Path folder;

    @Test
    void aKeyMayBeginWithAnyType() throws Exception {
        try (TestDatabase database = TestDatabase.create()) {
            database.execute(
                    "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN positive AS int CHECK"
                            + " (VALUE > 0)");
            CaptureJob capture = new CaptureJob(folder);
            for (Key key : KEYS) {
                String table = "by_" + key.stored();
                database.execute(
                        """
                        CREATE TABLE %s (k %s, id int, v int, PRIMARY KEY (k, id));
                        INSERT INTO %1$s SELECT %s, n, 0 FROM generate_series(1, 6) n
                        """
                                .formatted(table, key.stored(), key.value()));
                capture.copy(
                        database,
                        table,
                        "k " + key.declared() + ", id INT, v INT, PRIMARY KEY (k, id) NOT ENFORCED",
                        "SELECT " + key.asInTopic() + ", id, v FROM " + table,
                        new String[0]);
            }
            try (Cli job = capture.start()) {
                job.until(capture::assertCopies);
                for (Key key : KEYS) {
                    database.execute(
                            "UPDATE by_%s SET v = 1 WHERE id < 3; DELETE FROM by_%1$s WHERE id = 6"
                                    .formatted(key.stored()));
                }
                job.until(capture::assertCopies);
            }
        }
    }
}
