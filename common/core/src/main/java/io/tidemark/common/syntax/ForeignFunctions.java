package io.tidemark.common.syntax;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What to write in place of the functions of TDengine and PostgreSQL that neither we nor Flink
 * have.
 */
public final class ForeignFunctions {
    private static final Map<String, String> INSTEAD =
            Map.ofEntries(
                    Map.entry(
                            "csum",
                            "Sum by window, or use SUM(x) OVER (ORDER BY ts) on a view with a plain"
                                    + " timestamp."),
                    Map.entry("mavg", "Write avg(x) with COUNT_WINDOW(n, 1)."),
                    Map.entry(
                            "top",
                            "Write max(x), or rank the rows with ROW_NUMBER() OVER (...) in a"
                                    + " query."),
                    Map.entry(
                            "bottom",
                            "Write min(x), or rank the rows with ROW_NUMBER() OVER (...) in a"
                                    + " query."),
                    Map.entry(
                            "tail",
                            "Write last_row(x), or rank the rows with ROW_NUMBER() OVER (...) in a"
                                    + " query."),
                    Map.entry(
                            "sample",
                            "A result must follow from the rows. Filter by a hash of the key."),
                    Map.entry("unique", "Write count(DISTINCT x), or SELECT DISTINCT in a query."),
                    Map.entry("interp", "Write last(x) with INTERVAL(...) FILL(LINEAR)."),
                    Map.entry("histogram", "Write count(*) FILTER (WHERE x < 10) for each bucket."),
                    Map.entry(
                            "leastsquares",
                            "Compute the slope from sum(x * y), sum(x), sum(y), sum(x * x) and"
                                    + " count(*)."),
                    Map.entry("statecount", "Write count(*) with STATE_WINDOW(condition)."),
                    Map.entry("stateduration", "Select _wduration with STATE_WINDOW(condition)."),
                    Map.entry("timetruncate", "Write time_bucket(INTERVAL '1' HOUR, ts)."),
                    Map.entry("timediff", "Write TIMESTAMPDIFF(SECOND, a, b)."),
                    Map.entry("to_iso8601", "Write DATE_FORMAT(ts, pattern)."),
                    Map.entry("to_char", "Write DATE_FORMAT(ts, pattern)."),
                    Map.entry("to_unixtimestamp", "Write UNIX_TIMESTAMP(text)."),
                    Map.entry("date_part", "Write EXTRACT(HOUR FROM ts)."),
                    Map.entry("date_bin", "Write time_bucket(INTERVAL '15' MINUTE, ts)."),
                    Map.entry(
                            "time_bucket_gapfill",
                            "Write a CREATE STREAM with INTERVAL(...) FILL(...)."),
                    Map.entry("string_agg", "Write LISTAGG(x, ',') in a query with GROUP BY."),
                    Map.entry("bool_and", "Write min(x)."),
                    Map.entry("bool_or", "Write max(x)."),
                    Map.entry("median", "Write percentile(x, 50) in a CREATE STREAM."));

    private static final Set<String> OF_STREAMS =
            Set.of(
                    "delta",
                    "increase",
                    "diff",
                    "derivative",
                    "twa",
                    "irate",
                    "spread",
                    "elapsed",
                    "last_row",
                    "apercentile",
                    "hyperloglog");

    private ForeignFunctions() {}

    /** The whole message for a function that is not known. */
    public static Optional<String> adviceOn(String function) {
        String name = function.toLowerCase(Locale.ROOT);
        return OF_STREAMS.contains(name)
                ? Optional.of(
                        "function '%s' exists only in the select list and the HAVING of a CREATE STREAM. Write one."
                                .formatted(function))
                : insteadOf(function);
    }

    static Optional<String> insteadOf(String function) {
        return Optional.ofNullable(INSTEAD.get(function.toLowerCase(Locale.ROOT)))
                .map(instead -> "there is no function '%s' here. %s".formatted(function, instead));
    }
}
