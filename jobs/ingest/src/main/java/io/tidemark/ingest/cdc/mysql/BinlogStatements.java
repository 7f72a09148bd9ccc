package io.tidemark.ingest.cdc.mysql;

import io.tidemark.ingest.binlog.BinlogTables;
import io.tidemark.ingest.cdc.LogNote;
import io.tidemark.ingest.table.TableRef;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the statements in the binary log for what they do to the captured tables. */
final class BinlogStatements {
    private static final Pattern TRUNCATE =
            Pattern.compile("(?is)TRUNCATE\\s+(TABLE\\s+)?(?<table>.*)");
    private static final Pattern NEW_ROWS =
            Pattern.compile(
                    "(?is)ALTER\\s+TABLE\\s+\\S+\\s+(EXCHANGE\\s+PARTITION|(IMPORT|DISCARD)\\s.*TABLESPACE).*");
    private static final Pattern REPLACEMENT =
            Pattern.compile(
                    "(?is)(RENAME|DROP)\\s+TABLES?\\s.*|ALTER\\s+TABLE\\s+(\\S+\\s+|.*,\\s*)RENAME\\s+(?!COLUMN|INDEX|KEY).*");
    private static final Pattern DROP_DATABASE =
            Pattern.compile("(?is)DROP\\s+(DATABASE|SCHEMA)\\s+(IF\\s+EXISTS\\s+)?(?<name>\\S+)");
    private static final Pattern DEFINITION =
            Pattern.compile(
                    "(?is)(ALTER|CREATE)\\s+TABLE\\s+(IF\\s+NOT\\s+EXISTS\\s+)?(?<table>.*)");
    private static final Pattern WRITE =
            Pattern.compile("(?is)(INSERT|REPLACE|UPDATE|DELETE|WITH)\\s.*");

    private final BinlogTables tables;
    private final KnownColumns columns;
    private final Consumer<LogNote> notes;

    BinlogStatements(BinlogTables tables, KnownColumns columns, Consumer<LogNote> notes) {
        this.tables = tables;
        this.columns = columns;
        this.notes = notes;
    }

    /** Takes a statement without its comments. Debezium gets only those that can define a table. */
    void read(String sql, String database, Runnable toDebezium) {
        Matcher truncate = TRUNCATE.matcher(sql);
        Matcher dropped = DROP_DATABASE.matcher(sql);
        Matcher definition = DEFINITION.matcher(sql);
        if (truncate.matches()) {
            tables.atStartOf(truncate.group("table"), database)
                    .ifPresent(
                            table ->
                                    notes.accept(
                                            new LogNote.Unlogged(
                                                    table, "it was truncated", false)));
        } else if (WRITE.matcher(sql).matches()) {
            tables.allIn(sql, database)
                    .forEach(
                            table ->
                                    notes.accept(
                                            unreadable(
                                                    table,
                                                    "as a statement",
                                                    "binlog_format = ROW")));
        } else if (NEW_ROWS.matcher(sql).matches()) {
            tables.allIn(sql, database)
                    .forEach(
                            table ->
                                    notes.accept(
                                            new LogNote.Unlogged(
                                                    table, "its rows were exchanged", true)));
        } else if (REPLACEMENT.matcher(sql).matches()) {
            tables.allIn(sql, database)
                    .forEach(table -> replaced(table, sql.regionMatches(true, 0, "DROP", 0, 4)));
        } else if (dropped.matches()) {
            columns.inDatabase(BinlogTables.unquote(dropped.group("name")))
                    .forEach(table -> replaced(table, true));
        } else {
            Optional<TableRef> defined =
                    definition.matches()
                            ? tables.atStartOf(definition.group("table"), database)
                            : Optional.empty();
            if (defined.filter(columns::isUnread).isEmpty()) {
                toDebezium.run();
                defined.ifPresent(columns::update);
            }
            defined.ifPresent(
                    table -> notes.accept(new LogNote.Altered(table, ColumnEdits.in(sql))));
        }
    }

    private void replaced(TableRef table, boolean dropped) {
        if (!columns.isUnread(table)) {
            columns.forget(table);
            notes.accept(
                    new LogNote.Unlogged(
                            table,
                            dropped ? "it was dropped" : "it was renamed or replaced",
                            !dropped));
        }
    }

    static LogNote.Unlogged unreadable(TableRef table, String how, String setting) {
        return new LogNote.Unlogged(
                table,
                "a change of it was logged %s. Have every session write with %s"
                        .formatted(how, setting),
                true);
    }
}
