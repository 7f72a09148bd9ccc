package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** The database of a mirror in ClickHouse. */
record ClickHouseSchema(ClickHouseSetup setup) implements TargetSchema {
    /**
     * A table is a folder, with room for an ending. A character that is no letter takes three
     * bytes.
     */
    private static final NameRules NAMES = new NameRules(200, true, false, false);

    @Override
    public ClickHouseSession session() {
        return setup.session();
    }

    @Override
    public String name() {
        return requireNonNull(setup.tables().target().schema());
    }

    @Override
    public NameRules nameRules() {
        return NAMES;
    }

    @Override
    public boolean exists() throws SQLException {
        return session().number("SELECT count() FROM system.databases WHERE name = ?", name()) > 0;
    }

    @Override
    public void create() throws SQLException {
        session().execute("CREATE DATABASE IF NOT EXISTS " + session().quote(name()));
    }

    @Override
    public Optional<String> origin() {
        return Optional.empty();
    }

    private Optional<ClickHouseTable> describe(String table) throws SQLException {
        TableName whole = new TableName(name(), table);
        Optional<ClickHouseTable> found = setup.describe(whole);
        if (found.isEmpty()) {
            setup.copyOf(whole, session()).finishRename();
        }
        return found.isPresent() ? found : setup.describe(whole);
    }

    @Override
    public List<String> ownTables() throws SQLException {
        return session()
                .querySystem(
                        "SELECT name FROM system.tables WHERE database = ? AND name LIKE"
                                + " 'tidemark%' ORDER BY name",
                        name())
                .stream()
                .map(row -> requireNonNull(row.get("name")))
                .toList();
    }

    @Override
    public Optional<String> commentOf(String table) throws SQLException {
        return describe(table).map(found -> found.layout().comment());
    }

    @Override
    public boolean hasRows(String table) throws SQLException {
        return !session().query("SELECT 1 FROM " + quoted(table) + " LIMIT 1").isEmpty();
    }

    @Override
    public Map<String, String> typesOf(String table) throws SQLException {
        Map<String, String> types = new LinkedHashMap<>();
        describe(table)
                .ifPresent(
                        found ->
                                found.layout()
                                        .columns()
                                        .forEach(
                                                column -> types.put(column.name(), column.type())));
        return types;
    }

    @Override
    public Map<String, String> dueTypes(MergeTarget table) {
        return table.shape().rowType().getFields().stream()
                .collect(
                        toMap(
                                RowType.RowField::getName,
                                column -> setup.types().of(column.getType())));
    }

    @Override
    public void createTypes(MergeTarget table) {}

    @Override
    public Alteration add(MergeTarget table, MirrorColumn column, String type) {
        return of(alter(table, "ADD COLUMN " + definition(column, type)));
    }

    private String definition(MirrorColumn column, String type) {
        String fill = column.fill();
        String plain = session().quote(column.name()) + " " + type;
        return fill == null
                ? plain
                : "%s DEFAULT CAST(%s AS %s)".formatted(plain, constant(fill, column.type()), type);
    }

    private static String constant(String text, LogicalType declared) {
        if (declared.is(LogicalTypeFamily.BINARY_STRING)) {
            return "unhex('" + HexFormat.of().formatHex(Base64.getDecoder().decode(text)) + "')";
        } else if (declared.is(LogicalTypeRoot.BOOLEAN)) {
            return text.equals("true") ? "1" : "0";
        }
        try {
            return ClickHouseSession.literal(
                    TableShape.isTimestamp(declared)
                            ? StagedTimes.atFullWidth(text, declared)
                            : text);
        } catch (DateTimeException noTimeOfOurs) {
            return "NULL";
        }
    }

    /** An old server renames no column, and none renames one of the key. */
    @Override
    public Alteration rename(MergeTarget table, String from, String to) {
        String statement =
                alter(
                        table,
                        "RENAME COLUMN " + session().quote(from) + " TO " + session().quote(to));
        return new Alteration(
                statement,
                () -> {
                    ClickHouseTable found = describe(table.table().table()).orElseThrow();
                    if (setup.types().modern() && !isInKey(found, from)) {
                        run(table, statement);
                        return;
                    }
                    Map<String, String> old =
                            session()
                                    .querySystem(
                                            "SELECT type, default_expression, comment FROM"
                                                + " system.columns WHERE database = ? AND table = ?"
                                                + " AND name = ?",
                                            name(),
                                            table.table().table(),
                                            from)
                                    .get(0);
                    String byDefault = requireNonNull(old.get("default_expression"));
                    String add =
                            "ADD COLUMN %s %s%s COMMENT %s AFTER %s"
                                    .formatted(
                                            session().quote(to),
                                            old.get("type"),
                                            byDefault.isEmpty() ? "" : " DEFAULT " + byDefault,
                                            ClickHouseSession.literal(
                                                    requireNonNull(old.get("comment"))),
                                            session().quote(from));
                    replace(
                            found,
                            List.of(add, "DROP COLUMN " + session().quote(from)),
                            Map.of(from, to));
                });
    }

    /** An old server does not convert each type in place. */
    @Override
    public Alteration retype(MergeTarget table, MirrorColumn column, String type) {
        String command = "MODIFY COLUMN " + definition(column, type);
        return new Alteration(
                alter(table, command),
                () -> {
                    ClickHouseTable found = describe(table.table().table()).orElseThrow();
                    if (setup.types().modern() && !isInKey(found, column.name())) {
                        run(table, alter(table, command));
                    } else {
                        replace(
                                found,
                                List.of(command, comment(found, found.layout().comment())),
                                Map.of());
                    }
                });
    }

    private static boolean isInKey(ClickHouseTable table, String column) {
        return table.layout().uniqueKeys().get(0).contains(column);
    }

    private void replace(ClickHouseTable table, List<String> commands, Map<String, String> newNames)
            throws SQLException {
        TableCopy copy = setup.copyOf(table.layout().name(), session());
        if (!copy.isSafe(table, newNames.keySet())) {
            throw new SQLException(
                    "a copy would have to take the table's place, but it feeds a materialized view,"
                            + " or its TTL or its keys have been edited",
                    "42000");
        }
        copy.alter(table, commands, newNames);
    }

    @Override
    public Alteration setComment(MergeTarget table, String comment) {
        return new Alteration(
                "",
                () ->
                        run(
                                table,
                                alter(
                                        table,
                                        comment(
                                                describe(table.table().table()).orElseThrow(),
                                                comment))));
    }

    /** Old servers have no comments on tables. */
    private String comment(ClickHouseTable table, String comment) {
        return "COMMENT COLUMN "
                + session().quote(table.layout().columns().get(0).name())
                + " "
                + ClickHouseSession.literal(comment);
    }

    @Override
    public Alteration archive(MergeTarget table, String draft, String copy) {
        String statement =
                "CREATE TABLE %s ENGINE = MergeTree() ORDER BY tuple() AS SELECT * FROM %s FINAL";
        String original = quoted(table.table().table());
        return new Alteration(
                statement.formatted(quoted(copy), original),
                () -> {
                    session().drop(new TableName(name(), draft));
                    session().execute(statement.formatted(quoted(draft), original));
                    session().execute(renameTable(draft, copy));
                });
    }

    @Override
    public void dropView(MergeTarget table) throws SQLException {
        session().drop(OwnTables.of(table.table(), table).currentView());
    }

    @Override
    public String renameTable(String from, String to) {
        return "RENAME TABLE " + quoted(from) + " TO " + quoted(to);
    }

    private String alter(MergeTarget table, String command) {
        return "ALTER TABLE " + session().name(table.table()) + " " + command;
    }

    private Alteration of(String statement) {
        return new Alteration(statement, () -> session().execute(statement));
    }

    private void run(MergeTarget table, String statement) throws SQLException {
        session().execute(statement);
        new Mutations(session(), table.table()).await();
    }

    private String quoted(String table) {
        return session().name(new TableName(name(), table));
    }

    @Override
    public void close() {}
}
