package io.tidemark.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.error.NonRecoverableException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.util.FileUtils;

/** The folder of one job under {@code --state}: its checkpoints, savepoints and rejects. */
record SavedState(Path folder) {
    static final String METADATA = "_metadata";
    private static final String CHECKPOINTS = "checkpoints";
    private static final String SAVEPOINTS = "savepoints";

    static SavedState of(Path root, String jobName) {
        String name = URLEncoder.encode(jobName, UTF_8).replace(".", "%2E").replace('%', '=');
        return new SavedState(root.toAbsolutePath().resolve(name));
    }

    String jobName() {
        return URLDecoder.decode(String.valueOf(folder.getFileName()).replace('=', '%'), UTF_8);
    }

    /** A sandbox may keep its own state beside the jobs'. Another user's folder may be a job's. */
    boolean isOfJob() {
        return Files.isDirectory(folder)
                && String.valueOf(folder.getFileName()).matches("([\\w*+-]|=\\p{XDigit}{2})+")
                && (!Files.isReadable(folder)
                        || Stream.of(CHECKPOINTS, SAVEPOINTS, Mailbox.STATUS)
                                .map(folder::resolve)
                                .anyMatch(Files::exists));
    }

    /** Deletes the checkpoints and savepoints. A crash leaves either all of the newest, or none. */
    void discard() throws IOException {
        Path bin = Files.createDirectories(folder.resolve("discarded"));
        FileUtils.cleanDirectory(bin.toFile());
        // A job is stopped by a savepoint, so that is the newest.
        for (String kind : List.of(CHECKPOINTS, SAVEPOINTS)) {
            if (Files.exists(folder.resolve(kind))) {
                Files.move(folder.resolve(kind), bin.resolve(kind));
            }
        }
        FileUtils.deleteDirectory(bin.toFile());
    }

    // Not Path.toUri(): Flink would take its percent escapes literally.
    String checkpoints() {
        return "file://" + folder.resolve(CHECKPOINTS);
    }

    String savepoints() {
        return "file://" + folder.resolve(SAVEPOINTS);
    }

    boolean isSavepoint(Path saved) {
        return saved.startsWith(folder.resolve(SAVEPOINTS));
    }

    /**
     * The newest complete checkpoint or savepoint, by its id. Ids rise across restores, which file
     * times may not.
     */
    Optional<Path> newest() throws IOException {
        Path newest = null;
        long highestId = -1;
        for (Path metadata : allMetadata()) {
            long id = idOf(metadata);
            if (id > highestId) {
                highestId = id;
                newest = metadata.getParent();
            }
        }
        return Optional.ofNullable(newest);
    }

    /** Not in the folder itself, whose files come and go. */
    private List<Path> allMetadata() throws IOException {
        List<Path> all = new ArrayList<>();
        for (Path kind : List.of(folder.resolve(CHECKPOINTS), folder.resolve(SAVEPOINTS))) {
            if (Files.isDirectory(kind)) {
                try (Stream<Path> files =
                        Files.find(kind, 3, (file, attributes) -> file.endsWith(METADATA))) {
                    files.forEach(all::add);
                }
            }
        }
        return all;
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
