package io.tidemark.cli.console;

import io.tidemark.common.files.OwnerOnly;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The file that Flink and the servers log to. It is removed at exit, unless a message named it. */
public final class LogFile {
    private static final String PROPERTY = "tidemark.log";
    private static volatile boolean kept;

    private LogFile() {}

    /** Must run before anything logs. {@code TIDEMARK_LOG} names a file that is always kept. */
    public static void choose() {
        // Some libraries use the JDK's logging, which would write to standard error.
        System.setProperty("java.util.logging.manager", "org.apache.logging.log4j.jul.LogManager");
        String named = System.getenv("TIDEMARK_LOG");
        if (named != null) {
            System.setProperty(PROPERTY, named);
            try {
                OwnerOnly.file(Path.of(named));
            } catch (IOException e) {
                System.err.println(
                        "warning: cannot keep the log "
                                + named
                                + " for this user alone. Set TIDEMARK_LOG to a file that this user"
                                + " may write and owns.");
            }
            return;
        }
        try {
            Path file = Files.createTempFile("tidemark-", ".log");
            System.setProperty(PROPERTY, file.toString());
            Runtime.getRuntime()
                    .addShutdownHook(
                            new Thread(
                                    () -> {
                                        if (!kept) {
                                            file.toFile().delete();
                                        }
                                    }));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String keep() {
        kept = true;
        return System.getProperty(PROPERTY, "the log");
    }
}
