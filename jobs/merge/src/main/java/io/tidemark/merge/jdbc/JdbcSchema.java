package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.store.TargetSession;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The schema of a mirror in a database with transactions. It holds no connection between two calls.
 */
final class JdbcSchema implements TargetSchema {
    private final JdbcCatalog catalog;
    private final JdbcAlterations sql;
    private final JdbcSession session;
    private final String name;
    private final NameRules nameRules;

    JdbcSchema(JdbcDialect dialect) throws SQLException {
        this.catalog = dialect.catalog();
        this.sql = catalog.alterations();
        this.session = new JdbcSession(dialect, ConnectionPool.Purpose.WRITE);
        try {
            String given = dialect.target().table().schema();
            this.name = given != null ? given : session.run(sql::defaultSchema);
            this.nameRules = session.run(sql::nameRules);
        } catch (SQLException | RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public TargetSession session() {
        return session;
    }

    @Override
    public NameRules nameRules() {
        return nameRules;
    }

    @Override
    public boolean exists() throws SQLException {
        return session.run(connection -> sql.hasSchema(connection, name));
    }

    @Override
    public void create() throws SQLException {
        run("CREATE SCHEMA IF NOT EXISTS " + catalog.quoteForUser(name));
    }

    @Override
    public Optional<String> origin() throws SQLException {
        return session.run(connection -> sql.origin(connection, name));
    }

    @Override
    public List<String> ownTables() throws SQLException {
        return session.texts(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND"
                        + " table_name LIKE 'tidemark%' ORDER BY 1",
                name);
    }

    @Override
    public Optional<String> commentOf(String table) throws SQLException {
        return session.run(connection -> sql.comment(connection, new TableName(name, table)));
    }

    @Override
    public boolean hasRows(String table) throws SQLException {
        return !session.query("SELECT 1 FROM " + quoted(table) + " LIMIT 1").isEmpty();
    }

    @Override
    public Map<String, String> typesOf(String table) throws SQLException {
        Map<String, String> types = new LinkedHashMap<>();
        session.run(connection -> sql.types(connection, new TableName(name, table)))
                .forEach(column -> types.put(column.getKey(), column.getValue()));
        return types;
    }

    @Override
    public Map<String, String> dueTypes(MergeTarget table) throws SQLException {
        Map<String, String> types =
                new HashMap<>(
                        session.run(
                                connection ->
                                        catalog.nativeTypes(connection, table.table(), table)));
        table.shape()
                .rowType()
                .getFields()
                .forEach(
                        column -> types.putIfAbsent(column.getName(), catalog.type(column, table)));
        return types;
    }

    @Override
    public void createTypes(MergeTarget table) throws SQLException {
        var unused =
                session.run(
                        connection -> {
                            catalog.createTypes(connection, table.table(), table);
                            return true;
                        });
    }

    @Override
    public Alteration add(MergeTarget table, MirrorColumn column, String type) {
        String byDefault = defaultOf(column, type);
        return alter(
                table,
                "ADD COLUMN "
                        + catalog.quoteForUser(column.name())
                        + " "
                        + type
                        + (byDefault.isEmpty() ? "" : " DEFAULT " + byDefault));
    }

    private String defaultOf(MirrorColumn column, String type) {
        String fill = column.fill();
        return fill == null ? "" : sql.constant(fill, column.type(), type);
    }

    @Override
    public Alteration rename(MergeTarget table, String from, String to) {
        return alter(
                table,
                "RENAME COLUMN " + catalog.quoteForUser(from) + " TO " + catalog.quoteForUser(to));
    }

    @Override
    public Alteration retype(MergeTarget table, MirrorColumn column, String type) {
        return alter(
                table,
                sql.retype(
                        catalog.quoteForUser(column.name()),
                        type,
                        !table.field(column.name()).getType().isNullable(),
                        defaultOf(column, type)));
    }

    @Override
    public Alteration setComment(MergeTarget table, String comment) {
        return of(catalog.comment(table.table(), comment));
    }

    @Override
    public Alteration archive(MergeTarget table, String draft, String copy) {
        String original = quoted(table.table().table());
        return new Alteration(
                sql.copy(original, quoted(copy)),
                () -> {
                    run("DROP TABLE IF EXISTS " + quoted(draft));
                    run(sql.copy(original, quoted(draft)));
                    run(renameTable(draft, copy));
                });
    }

    @Override
    public void dropView(MergeTarget table) throws SQLException {
        run("DROP VIEW IF EXISTS " + OwnTables.of(table.table(), table).currentView().sql());
    }

    @Override
    public String renameTable(String from, String to) {
        return "ALTER TABLE "
                + quoted(from)
                + " RENAME TO "
                + (sql.renamesAcrossSchemas() ? quoted(to) : catalog.quoteForUser(to));
    }

    private Alteration alter(MergeTarget table, String change) {
        return of("ALTER TABLE " + quoted(table.table().table()) + " " + change);
    }

    private Alteration of(String statement) {
        return new Alteration(statement, () -> run(statement));
    }

    /**
     * Not through the session, which would name the grants of a merge for what only an owner may
     * do.
     */
    private void run(String statement) throws SQLException {
        try (java.sql.Statement plain = session.connection().createStatement()) {
            plain.setEscapeProcessing(false);
            plain.execute(statement);
        } catch (SQLException e) {
            session.discard();
            throw e;
        }
        session.release();
    }

    private String quoted(String table) {
        return catalog.quoteForUser(name) + "." + catalog.quoteForUser(table);
    }

    @Override
    public void close() {
        session.close();
    }
}
