package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Keeps a job's savepoint as a sample for later releases. */
public final class StoredSavepoint {
    private StoredSavepoint() {}

    /** A saved position is from another server's log, so changes must be written past it. */
    public static void moveLogPast(String position, TestDatabase database) throws SQLException {
        while (database.number("SELECT pg_current_wal_lsn() - '" + position + "'") < 0) {
            database.execute("SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal()");
        }
    }

    public static void recreateSlot(String name, String table, TestDatabase database)
            throws SQLException {
        database.execute(
                "ALTER TABLE %1$s REPLICA IDENTITY FULL; CREATE PUBLICATION %2$s FOR TABLE %1$s"
                        .formatted(table, name));
        database.execute("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
    }

    /** Copies the one savepoint under a job's state, without the name of the test's own folder. */
    public static void keep(Path state, Path testFolder, Path sample) throws IOException {
        try (Stream<Path> savepoints = Files.list(state.resolve("savepoints"))) {
            FileUtils.copyDirectory(savepoints.findFirst().orElseThrow().toFile(), sample.toFile());
        }
        // Flink labels inlined state with its path.
        replace(
                sample,
                Map.of(
                        testFolder.toString(),
                        "/" + "x".repeat(testFolder.toString().length() - 1)));
    }

    /** Replaces texts by others of the same length, which keeps the savepoint valid. */
    static void replace(Path savepoint, Map<String, String> texts) throws IOException {
        Path metadata = savepoint.resolve("_metadata");
        String stored = Files.readString(metadata, ISO_8859_1);
        for (Map.Entry<String, String> text : texts.entrySet()) {
            assertThat(text.getValue()).hasSameSizeAs(text.getKey());
            stored = stored.replace(text.getKey(), text.getValue());
        }
        Files.writeString(metadata, stored, ISO_8859_1);
    }
}
