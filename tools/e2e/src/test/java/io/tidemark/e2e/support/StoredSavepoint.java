package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Keeps a job's savepoint as a sample for later releases. */
public final class StoredSavepoint {
    private StoredSavepoint() {}

    /** Copies the one savepoint under a job's state, without the name of the test's own folder. */
    public static void keep(Path state, Path testFolder, Path sample) throws IOException {
        try (Stream<Path> savepoints = Files.list(state.resolve("savepoints"))) {
            FileUtils.copyDirectory(savepoints.findFirst().orElseThrow().toFile(), sample.toFile());
        }
        // Flink labels inlined state with its path. A label of the same length keeps the file
        // valid.
        Path metadata = sample.resolve("_metadata");
        Files.writeString(
                metadata,
                Files.readString(metadata, ISO_8859_1)
                        .replace(
                                testFolder.toString(),
                                "/" + "x".repeat(testFolder.toString().length() - 1)),
                ISO_8859_1);
    }
}
