package io.tidemark.ingest;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.postgres.PostgresTableKeys;
import io.tidemark.common.jdbc.postgres.PostgresTableName;
import io.tidemark.ingest.poll.PollSpec;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChoice;
import io.tidemark.ingest.table.UnreadableValues;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.jspecify.annotations.Nullable;

/** The options of {@code capture}. */
final class CaptureOptions {
    static final ConfigOption<String> TABLE_PATTERN =
            ConfigOptions.key("table-pattern").stringType().noDefaultValue();
    static final ConfigOption<CaptureMethod> METHOD =
            ConfigOptions.key("method")
                    .enumType(CaptureMethod.class)
                    .defaultValue(CaptureMethod.LOG);
    static final ConfigOption<StartupMode> STARTUP =
            ConfigOptions.key("startup")
                    .enumType(StartupMode.class)
                    .defaultValue(StartupMode.INITIAL);
    static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate").booleanType().defaultValue(true);
    static final ConfigOption<String> SOFT_DELETE_COLUMN =
            ConfigOptions.key("soft-delete-column").stringType().noDefaultValue();
    static final ConfigOption<String> CURSOR_COLUMN =
            ConfigOptions.key("cursor-column").stringType().noDefaultValue();
    static final ConfigOption<String> CURSOR_TIME_ZONE =
            ConfigOptions.key("cursor-time-zone").stringType().noDefaultValue();
    static final ConfigOption<Duration> POLL_INTERVAL =
            ConfigOptions.key("poll-interval").durationType().defaultValue(Duration.ofSeconds(1));
    static final ConfigOption<Duration> COMPARE_INTERVAL =
            ConfigOptions.key("compare-interval").durationType().noDefaultValue();

    /**
     * The default is also the least: a clock that counts whole seconds repeats a value that long.
     */
    static final ConfigOption<Duration> OVERLAP =
            ConfigOptions.key("overlap").durationType().defaultValue(Duration.ofSeconds(1));

    static final ConfigOption<String> FLAG_PENDING =
            ConfigOptions.key("flag-pending").stringType().defaultValue("1");
    static final ConfigOption<String> FLAG_DONE =
            ConfigOptions.key("flag-done").stringType().defaultValue("0");

    static final ConfigOption<UnreadableValues> UNREADABLE_VALUES =
            ConfigOptions.key("unreadable-values")
                    .enumType(UnreadableValues.class)
                    .defaultValue(UnreadableValues.REJECT);

    static final List<ConfigOption<?>> ALL =
            List.of(
                    Database.URL,
                    Database.USERNAME,
                    Database.PASSWORD,
                    PostgresTableName.OPTION,
                    TABLE_PATTERN,
                    METHOD,
                    STARTUP,
                    DEDUPLICATE,
                    Connector.VERSION_COLUMN,
                    SOFT_DELETE_COLUMN,
                    UNREADABLE_VALUES,
                    CURSOR_COLUMN,
                    CURSOR_TIME_ZONE,
                    POLL_INTERVAL,
                    COMPARE_INTERVAL,
                    OVERLAP,
                    FLAG_PENDING,
                    FLAG_DONE);

    private CaptureOptions() {}

    static TableChoice tables(DeclaredTable table) {
        if (table.find(TABLE_PATTERN).isEmpty()) {
            return new TableChoice(table.require(PostgresTableName.OPTION), false);
        }
        if (table.find(PostgresTableName.OPTION).isPresent()) {
            throw table.error(TABLE_PATTERN.key(), "give either 'table-name' or 'table-pattern'.");
        }
        try {
            return new TableChoice(Pattern.compile(table.require(TABLE_PATTERN)).pattern(), true);
        } catch (PatternSyntaxException e) {
            throw table.error(
                    TABLE_PATTERN.key(),
                    "'table-pattern' is no regular expression: "
                            + e.getDescription()
                            + ". Write one such as 'orders_[0-9]+'.");
        }
    }

    /** Other methods' options are passed over, so that one script can try each method. */
    static PollSpec polling(DeclaredTable table) {
        CaptureMethod method = table.get(METHOD);
        String column = method.watchesColumn() ? table.require(CURSOR_COLUMN) : null;
        demand(
                table,
                POLL_INTERVAL,
                table.get(POLL_INTERVAL).toMillis() >= 10,
                "would keep the database busy. Give it at least '10 ms'.");
        demand(
                table,
                OVERLAP,
                table.get(OVERLAP).compareTo(OVERLAP.defaultValue()) >= 0,
                "is too short for a clock that counts seconds. Give it at least '1 s'.");
        if (method == CaptureMethod.FLAG) {
            demand(
                    table,
                    FLAG_DONE,
                    !table.get(FLAG_DONE).equals(table.get(FLAG_PENDING)),
                    "equals 'flag-pending'. Give each its own value.");
            demand(
                    table,
                    CURSOR_COLUMN,
                    PostgresTableKeys.match(
                                    requireNonNull(column),
                                    table.dataShape().rowType().getFieldNames())
                            .isEmpty(),
                    "names a declared column, but the job itself resets that flag. Remove the"
                            + " column from the declaration.");
        }
        return new PollSpec(
                method,
                column,
                table.get(POLL_INTERVAL),
                table.find(COMPARE_INTERVAL).orElse(null),
                table.get(OVERLAP),
                zone(table),
                table.get(FLAG_PENDING),
                table.get(FLAG_DONE));
    }

    private static @Nullable ZoneId zone(DeclaredTable table) {
        try {
            return table.find(CURSOR_TIME_ZONE).map(ZoneId::of).orElse(null);
        } catch (DateTimeException e) {
            throw table.error(
                    CURSOR_TIME_ZONE.key(),
                    "'cursor-time-zone' is no time zone. Write one such as 'Europe/Berlin' or"
                            + " '+08:00'.");
        }
    }

    private static void demand(
            DeclaredTable table, ConfigOption<?> option, boolean holds, String otherwise) {
        if (!holds) {
            throw table.error(option.key(), "'" + option.key() + "' " + otherwise);
        }
    }
}
