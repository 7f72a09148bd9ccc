package io.tidemark.common.state;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * One fact in a {@link StateSignature}, such as a stream's WHERE.
 *
 * @param id what is stored with the state, so it never changes
 * @param wording how messages name the clause; free to change
 */
public record Clause(String id, String wording) implements Serializable {
    public static final Clause JOB_NAME = new Clause("job-name", "tidemark.name");
    public static final Clause REPAIR = new Clause("repair", "the flags");
    public static final Clause STAGE = new Clause("stage", "its stage");

    // Tables and sinks
    public static final Clause SOURCE = new Clause("source", "its source");
    public static final Clause TOPIC = new Clause("topic", "the topic");
    public static final Clause TABLE = new Clause("table", "'table-name'");
    public static final Clause COLUMNS = new Clause("columns", "the column list");
    public static final Clause PRIMARY_KEY = new Clause("primary-key", "PRIMARY KEY");
    public static final Clause KEY_METADATA = new Clause("key-metadata", "the METADATA in its key");
    public static final Clause KEY_INDEX =
            new Clause("key-index", "its key index, which a plain copy into 'merge' does without,");
    public static final Clause READ_COLUMNS =
            new Clause(
                    "read-columns",
                    "the list of columns that the script reads, which grows only with --resnapshot"
                            + " or --rebuild,");
    public static final Clause STRATEGY = new Clause("strategy", "'strategy'");
    public static final Clause META_MESSAGE = new Clause("meta-message", "its meta message");
    public static final Clause GATHERED_ROW = new Clause("gathered-row", "the row that it gathers");

    // Streams
    public static final Clause FROM = new Clause("from", "FROM");
    public static final Clause COMPUTED = new Clause("computed-columns", "the computed columns");
    public static final Clause SOURCE_KEY = new Clause("source-key", "the source's key");
    public static final Clause EVENT_TIME = new Clause("event-time", "the event time");
    public static final Clause IGNORE_UPDATE = new Clause("ignore-update", "IGNORE UPDATE");
    public static final Clause WHERE = new Clause("where", "WHERE");
    public static final Clause SELECT = new Clause("select", "the select list");
    public static final Clause TYPES = new Clause("types", "the list of types");
    public static final Clause SENT_ROWS =
            new Clause("sent-rows", "its memory of sent rows, which follows from its options,");
    public static final Clause PARTITION_BY = new Clause("partition-by", "PARTITION BY");
    public static final Clause WINDOW = new Clause("window", "the window");
    public static final Clause FILL = new Clause("fill", "FILL");
    public static final Clause HAVING = new Clause("having", "HAVING");
    public static final Clause JOINED = new Clause("joined", "the list of joined columns");
    public static final Clause WINDOW_KEY = new Clause("window-key", "the window's key");
    public static final Clause AGGREGATES = new Clause("aggregates", "the list of aggregates");
    public static final Clause INPUT_TYPES = new Clause("input-types", "the list of input types");

    private static final int LONGEST_WHOLE = 80;
    private static final int CONTEXT_WORDS = 3;

    /** Its value among the clauses of a signature, which are keyed by id; empty if it has none. */
    public String in(Map<String, String> clauses) {
        return clauses.getOrDefault(id, "");
    }

    /** As in "WHERE was [`v` > 0] and is now [`v` > 1]". */
    public String describeEdit(String was, String now) {
        String before = describe(was);
        String after = describe(now);
        return "%s was [%s] and is now [%s]"
                .formatted(wording, differingPart(before, after), differingPart(after, before));
    }

    /** A long text loses the words that both have at their starts and their ends, but for a few. */
    private static String differingPart(String text, String other) {
        if (Math.max(text.length(), other.length()) <= LONGEST_WHOLE) {
            return text;
        }
        List<String> own = List.of(text.split(" ", -1));
        List<String> theirs = List.of(other.split(" ", -1));
        int shorter = Math.min(own.size(), theirs.size());
        int start = 0;
        while (start < shorter && own.get(start).equals(theirs.get(start))) {
            start++;
        }
        int end = 0;
        while (start + end < shorter
                && own.get(own.size() - 1 - end).equals(theirs.get(theirs.size() - 1 - end))) {
            end++;
        }
        int from = Math.max(start - CONTEXT_WORDS, 0);
        int to = own.size() - Math.max(end - CONTEXT_WORDS, 0);
        return (from > 0 ? "... " : "")
                + StringUtils.abbreviateMiddle(
                        String.join(" ", own.subList(from, to)), " ... ", 2 * LONGEST_WHOLE)
                + (to < own.size() ? " ..." : "");
    }

    private String describe(String value) {
        return id.equals(SOURCE.id) ? SourceLocation.describe(value) : value;
    }
}
