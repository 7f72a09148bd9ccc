package io.tidemark.cli.local;

import io.tidemark.cli.console.Locks;
import io.tidemark.cli.console.ProcessFolder;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** A folder that one process has to itself: a temporary one, or one that it holds a lock on. */
public final class WorkFolder implements AutoCloseable {
    private static final String LOCK = "lock";

    private final Path path;
    private final @Nullable Closeable lock;

    private WorkFolder(Path path, @Nullable Closeable lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Deleted on close. */
    public static WorkFolder temporary() throws IOException {
        return new WorkFolder(Files.createTempDirectory(ProcessFolder.own().path(), "work-"), null);
    }

    public static WorkFolder locked(Path path) {
        try {
            return new WorkFolder(
                    path,
                    Locks.take(Files.createDirectories(path).resolve(LOCK))
                            .orElseThrow(
                                    () ->
                                            new NonRecoverableException(
                                                    "another process uses "
                                                            + path
                                                            + ". Stop it, or give this one another"
                                                            + " --state.")));
        } catch (IOException e) {
            throw new ScriptException(
                    "cannot keep state in "
                            + path
                            + ". Give --state a folder that this user may write.");
        }
    }

    static boolean isLocked(Path path) {
        return Locks.isHeld(path.resolve(LOCK));
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        if (lock == null) {
            FileUtils.deleteDirectory(path.toFile());
        } else {
            lock.close();
        }
    }
}
