package io.tidemark.ingest.table;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The tables that {@code table-name} or {@code table-pattern} means. A pattern with {@code \.} in
 * it is matched against {@code namespace.table}, and any other against the tables of the
 * connection's own namespace.
 */
public record TableChoice(String text, boolean isPattern) implements Serializable {
    /** No pattern matches our own tables, such as a trigger's log. */
    private static final String NOT_OURS = "(?![^.]*\\.tidemark_)";

    /** A regular expression over {@code namespace.table}. */
    public String regex(String defaultNamespace) {
        if (!isPattern) {
            return literal(namesNamespace() ? text : defaultNamespace + "." + text);
        }
        return NOT_OURS
                + (namesNamespace() ? "" : literal(defaultNamespace + "."))
                + "(?:"
                + text
                + ")";
    }

    public Predicate<TableRef> matcher(String defaultNamespace) {
        Predicate<String> matches = Pattern.compile(regex(defaultNamespace)).asMatchPredicate();
        return table -> matches.test(table.toString());
    }

    /** Debezium splits its lists of regular expressions at commas, and ignores letter case. */
    public static String forDebezium(String regex) {
        return "(?-i)" + regex.replace(",", "\\,");
    }

    /** Quotes a name without the commas and backslash pairs at which Debezium splits its lists. */
    public static String literal(String name) {
        return name.codePoints()
                .mapToObj(
                        c ->
                                Character.isLetterOrDigit(c)
                                        ? Character.toString(c)
                                        : "\\x{" + Integer.toHexString(c) + "}")
                .collect(joining());
    }

    @Override
    public String toString() {
        return isPattern ? "tables like " + text : "table " + text;
    }

    /** Whether it names the schema too, which is MySQL's database. */
    public boolean namesNamespace() {
        return text.contains(isPattern ? "\\." : ".");
    }
}
