package io.tidemark.common.error;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.SerializedThrowable;

/** Finds the part of a chain of exceptions that a user can act on. */
public final class Causes {
    private static final int MAX_DEPTH = 64;

    private Causes() {}

    /** The failure and its causes, outermost first, with those from other tasks unwrapped. */
    public static List<Throwable> chain(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        Throwable link = failure;
        while (link != null && chain.size() < MAX_DEPTH) {
            link = SerializedThrowable.get(link, Causes.class.getClassLoader());
            chain.add(link);
            link = link.getCause();
        }
        return chain;
    }

    public static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
        return chain(failure).stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    /** One line: our own message if there is one, else the database's, else the innermost. */
    public static String describe(Throwable failure) {
        List<Throwable> chain = chain(failure);
        String message = failure.toString();
        for (Throwable link : chain) {
            if (link.getMessage() != null) {
                message = link.getMessage();
            }
            if (link instanceof NonRecoverableException
                    || link instanceof ScriptException
                    || link instanceof SQLException) {
                break;
            }
        }
        return message.strip().replaceAll("\\s*\\R\\s*", " ");
    }

    /** A database's own words, without the severity that PostgreSQL puts first. */
    public static String withoutSeverity(Throwable failure) {
        return describe(failure).replaceFirst("^ERROR: ", "");
    }
}
