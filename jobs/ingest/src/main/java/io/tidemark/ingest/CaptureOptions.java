package io.tidemark.ingest;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.ingest.poll.PollSpec;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.DroppedPartitions;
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
            ConfigOptions.key("table-pattern")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A regular expression. All tables whose whole name matches are read as"
                                + " [shards](#shards) of one table. Give this or `table-name`.");
    static final ConfigOption<CaptureMethod> METHOD =
            ConfigOptions.key("method")
                    .enumType(CaptureMethod.class)
                    .defaultValue(CaptureMethod.LOG)
                    .withDescription(
                            "[How changes are found](#the-methods). The options of the other"
                                    + " methods are ignored, so one script can try each.");
    static final ConfigOption<StartupMode> STARTUP =
            ConfigOptions.key("startup")
                    .enumType(StartupMode.class)
                    .defaultValue(StartupMode.INITIAL)
                    .withDescription(
                            "`initial` reads a snapshot of the rows, and then their changes."
                                + " `latest` reads only changes. `snapshot` reads only the rows, by"
                                + " plain queries that do not see one moment, and then the input"
                                + " ends.");
    static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Matches changes by primary key. `false` is refused unless `startup` is"
                                + " `snapshot`, because a change may repeat the snapshot or lack"
                                + " its old row.");
    static final ConfigOption<String> SOFT_DELETE_COLUMN =
            ConfigOptions.key("soft-delete-column")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A column that marks a row as deleted, for every method. The row counts"
                                + " as deleted unless the value is NULL, empty, zero, `false`, `f`,"
                                + " `no` or `n`.");
    static final ConfigOption<String> CURSOR_COLUMN =
            ConfigOptions.key("cursor-column")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The column that the methods `timestamp`, `id`, `version` and `flag`"
                                    + " poll, and require. The script need not declare it, and with"
                                    + " `flag` it must not.");
    static final ConfigOption<String> CURSOR_TIME_ZONE =
            ConfigOptions.key("cursor-time-zone")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The zone in which a timestamp cursor without a zone is written, such"
                                    + " as `Europe/Berlin` or `+08:00`. Default: the server's.");
    static final ConfigOption<Duration> POLL_INTERVAL =
            ConfigOptions.key("poll-interval")
                    .durationType()
                    .defaultValue(Duration.ofSeconds(1))
                    .withDescription("The pause between two polls. Less than `10 ms` is refused.");
    static final ConfigOption<Duration> COMPARE_INTERVAL =
            ConfigOptions.key("compare-interval")
                    .durationType()
                    .noDefaultValue()
                    .withDescription(
                            "The pause between two [audits](healing.md#the-audit), which scan the"
                                    + " whole table to find what the method has missed. `0 s` turns"
                                    + " them off. Default: [by method](healing.md#the-audit).");

    static final ConfigOption<DroppedPartitions> DROPPED_PARTITIONS =
            ConfigOptions.key("dropped-partitions")
                    .enumType(DroppedPartitions.class)
                    .defaultValue(DroppedPartitions.KEEP)
                    .withDescription(
                            "What happens to the rows of a partition that is dropped or detached."
                                + " `keep` leaves them and their results, since that is how tables"
                                + " are purged. `delete` deletes them.");

    static final ConfigOption<Duration> OVERLAP =
            ConfigOptions.key("overlap")
                    .durationType()
                    .defaultValue(Duration.ofSeconds(1))
                    .withDescription(
                            "How long before its transaction starts a row's cursor value may have"
                                + " been chosen. Raise it above the clocks' error if an application"
                                + " sets the time, or polling may miss rows. Less than `1 s` is"
                                + " refused, because some clocks count whole seconds.");

    static final ConfigOption<String> FLAG_PENDING =
            ConfigOptions.key("flag-pending")
                    .stringType()
                    .defaultValue("1")
                    .withDescription(
                            "With the method `flag`, the value that marks a row as changed. For a"
                                    + " boolean, `1` is true.");
    static final ConfigOption<String> FLAG_DONE =
            ConfigOptions.key("flag-done")
                    .stringType()
                    .defaultValue("0")
                    .withDescription(
                            "The value to which the job resets the flag of a row that it has sent."
                                    + " It must differ from `flag-pending`.");

    static final ConfigOption<UnreadableValues> UNREADABLE_VALUES =
            ConfigOptions.key("unreadable-values")
                    .enumType(UnreadableValues.class)
                    .defaultValue(UnreadableValues.REJECT)
                    .withDescription(
                            "What happens to a row with an [unreadable value](#unreadable-values)"
                                + " in a column that the job uses. `reject` sends the row to the"
                                + " rejects. `null` also keeps the row, with NULL in the value's"
                                + " place.");

    static final List<ConfigOption<?>> ALL =
            List.of(
                    Database.URL.withDescription(
                            "`jdbc:postgresql://host:port/database` or"
                                + " `jdbc:mysql://host:port/database`, with any driver properties."
                                + " For [shards](#shards), give several, separated by `;`."
                                + " Required."),
                    Database.USERNAME.withDescription(
                            "The database user. A `user` in the URL wins, and then this may be left"
                                    + " out. Required."),
                    Database.PASSWORD,
                    TableName.OPTION.withDescription(
                            "`table` or `schema.table` (MySQL: `database.table`), in its exact"
                                + " letter case. On MySQL, no name may have a backslash at its end"
                                + " or before a quote. Give this or `table-pattern`."),
                    TABLE_PATTERN,
                    METHOD,
                    STARTUP,
                    DEDUPLICATE,
                    Connector.VERSION_COLUMN,
                    SOFT_DELETE_COLUMN,
                    UNREADABLE_VALUES,
                    DROPPED_PARTITIONS,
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
            return new TableChoice(table.require(TableName.OPTION), false);
        }
        if (table.find(TableName.OPTION).isPresent()) {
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
                    Sql.findColumn(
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
