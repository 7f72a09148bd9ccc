package io.tidemark.common.state;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table, stream, sink or topic of a job, as its operators' uids name it. Each table of a shared
 * topic is one too.
 */
public record JobPart(String kind, String name) {
    private static final Pattern IN_UID =
            Pattern.compile(
                    "\\b(table|stream|sink|insert|topic|select):([^/@#]+(?:/table:[^/]+)?)|\\brejects/");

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

    /** What a flag calls it. The tables of a shared topic go by that topic. */
    public String flagName() {
        return name.replaceFirst(": .*", "");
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
