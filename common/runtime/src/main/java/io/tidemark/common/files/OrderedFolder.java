package io.tidemark.common.files;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Position;
import io.tidemark.common.settings.Settings;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * A folder of subfolders whose names are times, so that its files sort in the order of their lines.
 *
 * @param prefix starts the name of each file that this job writes
 */
public record OrderedFolder(Path path, String prefix, boolean replaysIfBehind, Position declaredAt)
        implements Serializable {
    private static final DateTimeFormatter NAME =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

    static String subfolder(long epochMs) {
        return NAME.format(Instant.ofEpochMilli(epochMs));
    }

    /**
     * Refuses a restore from state that is older than the folder. The state knows of {@code files}
     * files in the subfolder of {@code epochMs}, and of no later subfolder.
     */
    void refuseIfBeyond(long epochMs, long files) throws IOException {
        FileSystem system = path.getFileSystem();
        if (replaysIfBehind || !system.exists(path)) {
            return;
        }
        String known = subfolder(epochMs);
        for (FileStatus subfolder : system.listStatus(path)) {
            int order = subfolder.getPath().getName().compareTo(known);
            if (subfolder.isDir()
                    && order >= 0
                    && Stream.of(system.listStatus(subfolder.getPath()))
                                    .filter(file -> file.getPath().getName().startsWith(prefix))
                                    .count()
                            > (order == 0 ? files : 0)) {
                throw new NonRecoverableException(
                        "%s: folder %s has newer commits than the saved state. Restore the newest savepoint, or SET '%s' = 'replay' to write the changes again."
                                .formatted(
                                        declaredAt, path.getPath(), Settings.RESTORE_BEHIND.key()));
            }
        }
    }
}
