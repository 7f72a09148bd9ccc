package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The settings that we rely on. Each statement carries them, since their defaults differ between
 * releases, and a user's profile may change them.
 */
final class PinnedSettings {
    /** A result is whole and current, or it is an error. */
    private static final Map<String, String> FOR_READING =
            Map.ofEntries(
                    Map.entry("limit", "0"),
                    Map.entry("offset", "0"),
                    Map.entry("use_query_cache", "0"),
                    Map.entry("apply_deleted_mask", "1"),
                    Map.entry("read_overflow_mode", "throw"),
                    Map.entry("read_overflow_mode_leaf", "throw"),
                    Map.entry("group_by_overflow_mode", "throw"),
                    Map.entry("distinct_overflow_mode", "throw"),
                    Map.entry("set_overflow_mode", "throw"),
                    Map.entry("sort_overflow_mode", "throw"),
                    Map.entry("result_overflow_mode", "throw"),
                    Map.entry("timeout_overflow_mode", "throw"),
                    Map.entry("timeout_overflow_mode_leaf", "throw"));

    private static final Map<String, String> FOR_WRITING =
            Map.ofEntries(
                    // Releases 25.4 to 25.7 reuse what IN (SELECT ...) matched for earlier keys.
                    Map.entry("use_query_condition_cache", "0"),
                    // We count the rows that a mutation must change, the replaced ones too.
                    Map.entry("final", "0"),
                    Map.entry("apply_mutations_on_fly", "0"),
                    // A mutation may take longer than we wait for an answer.
                    Map.entry("mutations_sync", "0"),
                    // A deferred insert would overtake others, and outlive its session.
                    Map.entry("async_insert", "0"),
                    // A row may return to an earlier value. Newer releases ignore the first name.
                    Map.entry("insert_deduplicate", "0"),
                    Map.entry("deduplicate_insert", "disable"),
                    Map.entry("max_partitions_per_insert_block", "0"),
                    Map.entry("input_format_allow_errors_num", "0"),
                    Map.entry("input_format_allow_errors_ratio", "0"),
                    Map.entry("data_type_default_nullable", "0"),
                    // Progress would go out under the status of a success, ahead of any error.
                    Map.entry("send_progress_in_http_headers", "0"));

    private static final String READ_ONLY = "readonly";

    private PinnedSettings() {}

    /**
     * Those that the server knows and the user may change, since any other would fail each
     * statement. Refuses one that is locked at another value.
     */
    static Map<String, String> of(ClickHouseSession server, MergeTarget target)
            throws SQLException {
        Map<String, String> wanted = new TreeMap<>(FOR_READING);
        wanted.putAll(FOR_WRITING);
        String names =
                Stream.concat(wanted.keySet().stream(), Stream.of(READ_ONLY))
                        .map(ClickHouseSession::literal)
                        .collect(joining(", "));
        String query = "SELECT * FROM system.settings WHERE name IN (" + names + ")";
        Map<String, Map<String, String>> known =
                server.querySystem(query).stream()
                        .collect(toMap(setting -> setting.get("name"), setting -> setting));
        // 1 forbids writes and settings, and 2 only writes.
        String readOnly = known.getOrDefault(READ_ONLY, Map.of()).getOrDefault("value", "0");
        wanted.keySet().retainAll(known.keySet());
        if (!readOnly.equals("0")) {
            wanted.keySet().removeAll(FOR_WRITING.keySet());
        }
        Map<String, String> pinned = new TreeMap<>();
        wanted.forEach(
                (name, value) -> {
                    Map<String, String> setting = requireNonNull(known.get(name));
                    if (!readOnly.equals("1") && !"1".equals(setting.get(READ_ONLY))) {
                        pinned.put(name, value);
                    } else if (!value.equals(setting.get("value"))) {
                        throw target.refusal(
                                "the user's profile in ClickHouse locks the setting %s at %s, but"
                                        + " table %s needs %s. Let the user change it, or set that"
                                        + " value in the profile.",
                                name, setting.get("value"), target.table(), value);
                    }
                });
        return pinned;
    }
}
