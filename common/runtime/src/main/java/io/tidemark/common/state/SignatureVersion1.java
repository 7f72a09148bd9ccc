package io.tidemark.common.state;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Migrates a signature of format version 1, which stored the wording of each clause and of a
 * source. These phrases are in users' savepoints: never edit them.
 */
final class SignatureVersion1 {
    private static final Map<String, Clause> CLAUSES =
            Map.ofEntries(
                    entry("tidemark.name", Clause.JOB_NAME),
                    entry("the flags", Clause.REPAIR),
                    entry("its stage", Clause.STAGE),
                    entry("its source", Clause.SOURCE),
                    entry("the topic", Clause.TOPIC),
                    entry("'table-name'", Clause.TABLE),
                    entry("the column list", Clause.COLUMNS),
                    entry("PRIMARY KEY", Clause.PRIMARY_KEY),
                    entry("the METADATA in its key", Clause.KEY_METADATA),
                    entry(
                            "its key index, which a plain copy into 'merge' does without,",
                            Clause.KEY_INDEX),
                    entry("'strategy'", Clause.STRATEGY),
                    entry("its meta message", Clause.META_MESSAGE),
                    entry("the row that it gathers", Clause.GATHERED_ROW),
                    entry("FROM", Clause.FROM),
                    entry("the computed columns", Clause.COMPUTED),
                    entry("the source's key", Clause.SOURCE_KEY),
                    entry("the event time", Clause.EVENT_TIME),
                    entry("IGNORE UPDATE", Clause.IGNORE_UPDATE),
                    entry("WHERE", Clause.WHERE),
                    entry("the select list", Clause.SELECT),
                    entry("the list of types", Clause.TYPES),
                    entry(
                            "its memory of sent rows, which follows from its options,",
                            Clause.SENT_ROWS),
                    entry("PARTITION BY", Clause.PARTITION_BY),
                    entry("the window", Clause.WINDOW),
                    entry("FILL", Clause.FILL),
                    entry("the window's key", Clause.WINDOW_KEY),
                    entry("the list of aggregates", Clause.AGGREGATES),
                    entry("the list of input types", Clause.INPUT_TYPES));

    private static final Pattern CAPTURE =
            Pattern.compile(
                    "table(s like)? (.*?)(?: by (trigger|timestamp|id|version|flag)(?: in (.*?))?)?"
                            + "(?:, startup (latest|snapshot))?");

    private SignatureVersion1() {}

    static Map<String, String> migrate(Map<String, String> byWording) {
        Map<String, String> byId = new LinkedHashMap<>();
        byWording.forEach(
                (wording, value) ->
                        byId.put(
                                CLAUSES.containsKey(wording) ? CLAUSES.get(wording).id() : wording,
                                value));
        byId.computeIfPresent(Clause.SOURCE.id(), (id, source) -> migrateSource(source));
        // Version 1 kept the hints of a stream's views, which may hold secrets.
        byId.computeIfPresent(
                Clause.FROM.id(), (id, from) -> from.replaceAll("(?s) /\\*\\+ .*? \\*/", ""));
        return byId;
    }

    /** A file's path stays as it is, unless it reads like another source, as "table 1.csv" does. */
    static String migrateSource(String source) {
        Matcher capture = CAPTURE.matcher(source);
        if (capture.matches()) {
            return SourceLocation.ofCapture(
                    capture.group(2),
                    capture.group(1) != null,
                    requireNonNullElse(capture.group(3), ""),
                    requireNonNullElse(capture.group(4), ""),
                    requireNonNullElse(capture.group(5), ""));
        }
        return source.startsWith("topic ")
                ? SourceLocation.ofTopic(source.substring("topic ".length()))
                : source;
    }
}
