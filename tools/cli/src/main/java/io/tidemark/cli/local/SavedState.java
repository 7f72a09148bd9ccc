package io.tidemark.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.error.NonRecoverableException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.Checkpoints;

/** The folder of one job under {@code --state}: its checkpoints, savepoints and rejects. */
record SavedState(Path folder) {
    static final String METADATA = "_metadata";

    static SavedState of(Path root, String jobName) {
        String name = URLEncoder.encode(jobName, UTF_8).replace(".", "%2E").replace('%', '=');
        return new SavedState(root.toAbsolutePath().resolve(name));
    }

    // Not Path.toUri(): Flink would take its percent escapes literally.
    String checkpoints() {
        return "file://" + folder.resolve("checkpoints");
    }

    String savepoints() {
        return "file://" + folder.resolve("savepoints");
    }

    /**
     * The newest complete checkpoint or savepoint, by its id. Ids rise across restores, which file
     * times may not.
     */
    Optional<Path> newest() throws IOException {
        Path newest = null;
        long highestId = -1;
        try (Stream<Path> files =
                Files.find(folder, 4, (file, attributes) -> file.endsWith(METADATA))) {
            for (Path metadata : files.toList()) {
                long id = idOf(metadata);
                if (id > highestId) {
                    highestId = id;
                    newest = metadata.getParent();
                }
            }
        }
        return Optional.ofNullable(newest);
    }

    private long idOf(Path metadata) {
        try (DataInputStream in =
                new DataInputStream(new BufferedInputStream(Files.newInputStream(metadata)))) {
            return Checkpoints.loadCheckpointMetadata(
                            in,
                            SavedState.class.getClassLoader(),
                            String.valueOf(metadata.getParent()))
                    .getCheckpointId();
        } catch (IOException | RuntimeException e) {
            throw new NonRecoverableException(
                    "the saved state %s is damaged. Put back a copy, or remove %s to start afresh."
                            .formatted(metadata, folder));
        }
    }
}
