package io.tidemark.cli.console;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.error.NonRecoverableException;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * This process's own folder in the temporary one, which holds all its temporary files. It goes at
 * exit. The process locks a file in it, so a later one can tell that it was killed, and remove it.
 */
public final class ProcessFolder {
    private static final String PREFIX = "tidemark-";
    private static final String LOCK = "process.lock";
    private static @Nullable ProcessFolder own;

    private final Path path;
    private final FileChannel lock;
    private volatile boolean keepsLog;

    private ProcessFolder() throws IOException {
        path = Files.createTempDirectory(PREFIX + ProcessHandle.current().pid() + "-");
        // Under another name until it is locked, or another start could take it for a dead one's.
        Path draft = path.resolve(LOCK + ".new");
        lock = FileChannel.open(draft, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        var unused = lock.lock();
        Files.move(draft, path.resolve(LOCK));
        Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
    }

    public static synchronized ProcessFolder own() {
        try {
            own = own == null ? new ProcessFolder() : own;
            return own;
        } catch (IOException e) {
            throw new NonRecoverableException(
                    "cannot write to the temporary folder %s. Name another by JAVA_OPTS=-Djava.io.tmpdir=DIR."
                            .formatted(System.getProperty("java.io.tmpdir")));
        }
    }

    public Path path() {
        return path;
    }

    /** Has the libraries unpack into it too, and removes what killed processes have left. */
    public void takeOver() {
        System.setProperty("java.io.tmpdir", path.toString());
        others().stream()
                .filter(other -> !Locks.isHeld(other.resolve(LOCK)))
                .forEach(other -> FileUtils.deleteQuietly(other.toFile()));
    }

    /** The folders of this user's processes that run, this one's included. */
    public List<Path> allInUse() {
        return Stream.concat(
                        Stream.of(path),
                        others().stream().filter(other -> Locks.isHeld(other.resolve(LOCK))))
                .toList();
    }

    private List<Path> others() {
        List<Path> others = new ArrayList<>();
        try (DirectoryStream<Path> all = Files.newDirectoryStream(path.getParent(), PREFIX + "*")) {
            all.forEach(others::add);
        } catch (IOException unlisted) {
            // A temporary folder may be one that nobody can list.
        }
        return others.stream().filter(other -> !other.equals(path) && isOurs(other)).toList();
    }

    private boolean isOurs(Path other) {
        try {
            return Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(path))
                    && Files.exists(other.resolve(LOCK));
        } catch (IOException goneMeanwhile) {
            return false;
        }
    }

    void keepLog() {
        keepsLog = true;
    }

    /** A log that is kept loses the lock's file, so no later start removes it. */
    private void remove() {
        if (keepsLog) {
            for (File file : requireNonNullElse(path.toFile().listFiles(), new File[0])) {
                if (!file.getName().startsWith(LogFile.NAME)) {
                    FileUtils.deleteQuietly(file);
                }
            }
        } else {
            FileUtils.deleteQuietly(path.toFile());
        }
        IOUtils.closeQuietly(lock);
    }
}
