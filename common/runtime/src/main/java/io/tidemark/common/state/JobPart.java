package io.tidemark.common.state;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table, stream, sink or topic of a script. Operators belong to the part that their uid names, as
 * {@code stream:hourly/window} does. Each table in a shared topic is a part of its own.
 */
public record JobPart(String kind, String name) {
    private static final Pattern IN_UID =
            Pattern.compile(
                    "\\b(table|stream|sink|insert|topic|select):([^/@#]+(?:/table:[^/]+)?)|\\brejects/");

    /**
     * How the uid of a source starts that several tables share. It is in no part, and scans make up
     * for its state.
     */
    public static final String FOLLOWER = "follower:";

    public static final JobPart REJECTS = new JobPart("rejects", "");

    public static Optional<JobPart> of(String uid) {
        Matcher found = IN_UID.matcher(uid);
        if (!found.find()) {
            return Optional.empty();
        }
        return Optional.of(
                found.group(1) == null
                        ? REJECTS
                        : new JobPart(
                                found.group(1).equals("insert") ? "sink" : found.group(1),
                                found.group(2).replace("/table:", ": ")));
    }

    /**
     * The name to pass to a {@link RepairFlag}. For a table in a shared topic, the topic's, and for
     * all tables of a database, the database's.
     */
    public String flagName() {
        return name.replaceFirst(": .*|\\.\\*$", "");
    }

    public boolean is(String wanted) {
        return kind.equals(wanted);
    }

    @Override
    public String toString() {
        return is("select")
                ? "a SELECT"
                : equals(REJECTS) ? "the rejects" : kind + " '" + name + "'";
    }
}
