package io.tidemark.cli.console;

import io.tidemark.common.files.OwnerOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/**
 * Chooses the file that the process logs to: the one that {@code TIDEMARK_LOG} names, or else one
 * in a job's folder under {@code --state}, or else a temporary one. The temporary one is removed at
 * exit, unless a message has named it. log4j2.properties rotates the file.
 */
public final class LogFile {
    private static final String PROPERTY = "tidemark.log";
    static final String NAME = "tidemark.log";
    private static volatile boolean isTemporary;

    private LogFile() {}

    /** Must run before anything logs. */
    public static void choose() {
        // Some libraries use the JDK's logging, which would write to standard error.
        System.setProperty("java.util.logging.manager", "org.apache.logging.log4j.jul.LogManager");
        String named = System.getenv("TIDEMARK_LOG");
        if (named == null) {
            // In a private folder, where no other user can take the names that rotation needs.
            use(ProcessFolder.own().path().resolve(NAME).toString());
            isTemporary = true;
            return;
        }
        use(named);
        try {
            OwnerOnly.file(Path.of(named));
            if (Files.isRegularFile(Path.of(named), LinkOption.NOFOLLOW_LINKS)) {
                return;
            }
        } catch (IOException e) {
            System.err.println(
                    "warning: cannot keep the log %s for this user alone. Set TIDEMARK_LOG to a file that this user may write and owns."
                            .formatted(named));
        }
        System.setProperty(PROPERTY + ".unrotated", named);
    }

    private static void use(String file) {
        // The names of the older files are a pattern, in which % is special.
        System.setProperty(PROPERTY + ".escaped", file.replace("%", "%%"));
        System.setProperty(PROPERTY, file);
    }

    /** Continues a temporary log in a folder that lasts. The caller must hold the folder's lock. */
    public static void continueIn(Path folder) {
        if (isTemporary) {
            isTemporary = false;
            use(folder.resolve(NAME).toString());
        }
    }

    /** Returns the file's name for a message, and keeps the file at exit. */
    public static String keep() {
        if (isTemporary) {
            ProcessFolder.own().keepLog();
        }
        return System.getProperty(PROPERTY, "the log");
    }
}
