package io.tidemark.cli.console;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.time.Deadline;

/** Locks on files, by which a process shows that it runs. The system frees them if it is killed. */
public final class Locks {
    /** Longer than {@link #isHeld} holds one. */
    private static final Duration PATIENCE = Duration.ofMillis(500);

    /** To close any channel of a file would free this process's lock on it, so none is opened. */
    private static final Set<Path> OWN = new HashSet<>();

    private Locks() {}

    /** Creates the file if it is missing. Empty if somebody holds it. */
    public static synchronized Optional<Closeable> take(Path file) throws IOException {
        Path real = realOf(file);
        if (OWN.contains(real)) {
            return Optional.empty();
        }
        FileChannel channel =
                FileChannel.open(real, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        for (Deadline deadline = Deadline.fromNow(PATIENCE);
                channel.tryLock() == null;
                LockSupport.parkNanos(10_000_000)) {
            if (deadline.isOverdue()) {
                channel.close();
                return Optional.empty();
            }
        }
        OWN.add(real);
        return Optional.of(() -> release(real, channel));
    }

    private static synchronized void release(Path file, FileChannel channel) throws IOException {
        if (channel.isOpen()) {
            OWN.remove(file);
            channel.close();
        }
    }

    /** A file that this user cannot open counts as held. */
    public static synchronized boolean isHeld(Path file) {
        try {
            if (OWN.contains(realOf(file))) {
                return true;
            }
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
                return channel.tryLock(0, Long.MAX_VALUE, true) == null;
            }
        } catch (IOException e) {
            return !(e instanceof NoSuchFileException);
        }
    }

    private static Path realOf(Path file) throws IOException {
        return requireNonNull(file.toAbsolutePath().getParent())
                .toRealPath()
                .resolve(file.getFileName());
    }
}
