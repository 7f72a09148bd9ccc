package io.tidemark.common.state;

/**
 * The value of {@link Clause#SOURCE}. A file's is its path. Any other is five lines: the kind, the
 * name, and the values of 'method', 'cursor-column' and 'startup', each empty at its default.
 */
public final class SourceLocation {
    private SourceLocation() {}

    public static String ofTopic(String name) {
        return String.join("\n", "topic", name, "", "", "");
    }

    public static String ofCapture(
            String name, boolean isPattern, String method, String cursorColumn, String startup) {
        return String.join(
                "\n", isPattern ? "pattern" : "table", name, method, cursorColumn, startup);
    }

    /** For messages, as in "table orders by timestamp in changed_at". */
    static String describe(String location) {
        String[] parts = location.split("\n", -1);
        if (parts.length != 5) {
            return location;
        }
        return (parts[0].equals("pattern") ? "tables like" : parts[0])
                + (" " + parts[1])
                + (parts[2].isEmpty() ? "" : " by " + parts[2])
                + (parts[3].isEmpty() ? "" : " in " + parts[3])
                + (parts[4].isEmpty() ? "" : ", startup " + parts[4]);
    }
}
