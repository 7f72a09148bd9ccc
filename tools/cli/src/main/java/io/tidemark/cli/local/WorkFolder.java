package io.tidemark.cli.local;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.ScriptException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** A folder that one process has to itself: a temporary one, or one that it holds a lock on. */
public final class WorkFolder implements AutoCloseable {
    private final Path path;
    private final @Nullable FileChannel lock;

    private WorkFolder(Path path, @Nullable FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Deleted on close. */
    public static WorkFolder temporary() throws IOException {
        return new WorkFolder(Files.createTempDirectory("tidemark-"), null);
    }

    public static WorkFolder locked(Path path) {
        try {
            FileChannel lock =
                    FileChannel.open(
                            Files.createDirectories(path).resolve("lock"),
                            StandardOpenOption.CREATE,
                            StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                lock.close();
                throw new NonRecoverableException(
                        "another process uses "
                                + path
                                + ". Stop it, or give this one another --state.");
            }
            return new WorkFolder(path, lock);
        } catch (IOException e) {
            throw new ScriptException(
                    "cannot keep state in "
                            + path
                            + ". Give --state a folder that this user may write.");
        }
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
