package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetFit;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Creates a target and our tables beside it, or checks those that exist. */
final class ClickHouseSetup implements TargetFit.Remedies {
    /** The first release in which dates reach from 1900 to 2299. */
    private static final int MODERN_SINCE = 23;

    private final MergeTarget target;
    private final ClickHouseSession session;
    private final OwnTables tables;
    private final TypeNames types;
    private final String databaseEngine;

    ClickHouseSetup(MergeTarget target) throws SQLException {
        this.target = target;
        HttpClient http = new HttpClient(target);
        this.session =
                new ClickHouseSession(
                        http.withSettings(PinnedSettings.of(new ClickHouseSession(http), target)));
        String database = target.databaseName();
        this.tables = OwnTables.of(new TableName(database, target.table().table()), target);
        List<@Nullable String> server = session.query("SELECT timezone(), version()").get(0);
        int release = Integer.parseInt(requireNonNull(server.get(1)).split("\\.", 2)[0]);
        this.types =
                new TypeNames(ZoneId.of(requireNonNull(server.get(0))), release >= MODERN_SINCE);
        List<List<@Nullable String>> engines =
                session.query("SELECT engine FROM system.databases WHERE name = ?", database);
        if (engines.isEmpty() && !target.isMirror()) {
            throw target.refusal(
                    "there is no database %s that the user may see. Run CREATE DATABASE %s; or"
                            + " grant the user its tables.",
                    database, session.quote(database));
        }
        this.databaseEngine = engines.isEmpty() ? "" : requireNonNull(engines.get(0).get(0));
    }

    /** For a table of a mirror, with no question to the server. */
    ClickHouseSetup(ClickHouseSetup mirror, MergeTarget member) {
        this.target = member;
        this.session = mirror.session;
        this.tables = OwnTables.of(member.table(), member);
        this.types = mirror.types;
        this.databaseEngine = mirror.databaseEngine;
    }

    TypeNames types() {
        return types;
    }

    ClickHouseSession session() {
        return session;
    }

    OwnTables tables() {
        return tables;
    }

    void check(Consumer<String> warnings) throws SQLException {
        EngineFit.demandOneServer(target, "database " + tables.target().schema(), databaseEngine);
        Optional<ClickHouseTable> existing = describe(tables.target());
        if (existing.isPresent() && additionsTo(existing.get()).isEmpty()) {
            ColumnMapping mapping = bind(existing.get()).mapping();
            Stream.concat(
                            TargetFit.warnings(mapping).stream(),
                            new EngineFit(target, existing.get(), types).warning(mapping).stream())
                    .forEach(warning -> warnings.accept(target.warning(tables.target(), warning)));
        }
        new Mutations(session, tables.target()).check();
    }

    /** Returns the target's layout afterwards. */
    BoundTable createWhatIsMissing() throws SQLException {
        BoundTable table =
                target.isMirror() ? bind(ClickHouseTable.none(tables.target())) : ensureTarget();
        if (!target.isMember()) {
            ensureOwnTables(table);
        }
        return table;
    }

    private BoundTable ensureTarget() throws SQLException {
        TableName name = tables.target();
        copyOf(name, session).finishRename();
        if (describe(name).isEmpty()) {
            // The tombstones of an earlier table of this name would keep rows out.
            execute("DROP TABLE IF EXISTS " + session.name(tables.tombstones()));
            String engine =
                    target.strategy() == MergeStrategy.APPEND
                            ? EngineFit.PLAIN
                            : EngineFit.REPLACING;
            String order =
                    target.shape().hasKey()
                            ? "(" + session.quoteAll(target.tableKey()) + ")"
                            : OwnColumn.LOAD_VERSION.columnName();
            List<String> columns = target.allColumns().stream().map(this::definition).toList();
            create(name, target.comment(), columns, engine + "() ORDER BY " + order);
        }
        List<String> additions = additionsTo(describe(name).orElseThrow());
        for (String addition : additions) {
            execute(addition);
        }
        BoundTable table = bind(describe(name).orElseThrow());
        if (target.strategy() == MergeStrategy.SNAPSHOT) {
            String view = session.name(tables.currentView());
            if (!additions.isEmpty()) {
                execute("DROP TABLE IF EXISTS " + view);
            }
            String validTo = session.quote(table.mapping().nameOf(OwnColumn.VALID_TO));
            execute(
                    "CREATE VIEW IF NOT EXISTS %s AS SELECT * FROM %s FINAL WHERE %s IS NULL"
                            .formatted(view, session.name(name), validTo));
        }
        return table;
    }

    private void ensureOwnTables(BoundTable table) throws SQLException {
        if (target.isMirror()) {
            ensure(
                    tables.stops(),
                    "mirror, load_version",
                    "mirror String",
                    "target String",
                    "load_version Int64",
                    "cause String",
                    "noted_at DateTime");
        }
        ensure(
                tables.ledger(),
                "target, load_version",
                "target String",
                "load_version Int64",
                "writer String",
                "epoch Int64",
                "commit_id String",
                "changes Int64",
                "rejected Int64",
                "committed_at DateTime");
        ensure(
                tables.writers(),
                "target, epoch",
                "target String",
                "writer String",
                "epoch Int64",
                "session String");
        ensure(
                tables.rejects(),
                "target, load_version",
                "target String",
                "writer String",
                "load_version Int64",
                "reason String",
                "detail String",
                "operation String",
                "record String",
                "rejected_at DateTime");
        ColumnMapping.Copy version = table.mapping().version();
        if (version != null) {
            copyOf(tables.tombstones(), session).finishRename();
            List<String> columns = new ArrayList<>(table.mapping().keyDefinitions());
            columns.add("version " + SortingKey.nullable(version.column().type()));
            columns.add("load_version Int64");
            columns.add("deleted_at DateTime DEFAULT now()");
            ensure(tables.tombstones(), table.comparableAliases(), columns.toArray(String[]::new));
        }
        ensureStage();
    }

    TableCopy copyOf(TableName table, ClickHouseSession writer) {
        return new TableCopy(writer, types, table);
    }

    void ensureStage() throws SQLException {
        if (describe(tables.stage()).isEmpty()) {
            List<String> columns = new ArrayList<>(StageRows.OWN_DEFINITIONS);
            target.columns()
                    .forEach(column -> columns.add(session.quote(column) + " Nullable(String)"));
            create(
                    tables.stage(),
                    OwnTables.comment(OwnTables.STAGE_FORMAT),
                    columns,
                    "MergeTree() PARTITION BY tidemark_batch ORDER BY (tidemark_attempt,"
                            + " tidemark_sequence)");
        }
        TargetLayout stage = describe(tables.stage()).orElseThrow().layout();
        OwnTables.checkComment(stage.comment(), OwnTables.STAGE_FORMAT);
        for (String column : target.columns()) {
            try {
                if (!has(stage, column)) {
                    execute(
                            "ALTER TABLE %s ADD COLUMN %s Nullable(String)"
                                    .formatted(session.name(stage.name()), session.quote(column)));
                }
            } catch (SQLException e) {
                // Another subtask may have been quicker.
                if (!has(describe(tables.stage()).orElseThrow().layout(), column)) {
                    throw e;
                }
            }
        }
    }

    private static boolean has(TargetLayout table, String name) {
        return table.columns().stream().anyMatch(column -> column.name().equals(name));
    }

    Optional<ClickHouseTable> describe(TableName table) throws SQLException {
        return ClickHouseTable.describe(session, table, types);
    }

    MergeTarget withEngineVersion() throws SQLException {
        return describe(tables().target())
                .map(table -> new EngineFit(target, table, types).withEngineVersion())
                .orElse(target);
    }

    private List<String> additionsTo(ClickHouseTable table) {
        EngineFit engine = new EngineFit(target, table, types);
        engine.checkEngine();
        engine.checkStored();
        TargetLayout layout = table.layout();
        // An event's key is looked up before it is written, whatever the table is sorted by.
        Set<String> key =
                target.tableKey().stream()
                        .flatMap(name -> table.layout().find(name).stream())
                        .map(TargetColumn::name)
                        .collect(toSet());
        if (target.strategy() == MergeStrategy.APPEND) {
            layout =
                    new TargetLayout(
                            layout.name(), layout.columns(), List.of(key), layout.comment());
        }
        return TargetFit.check(engine.withEngineVersion(), layout, this);
    }

    BoundTable bind(ClickHouseTable table) {
        EngineFit engine = new EngineFit(target, table, types);
        ColumnMapping mapping = ColumnMapping.of(engine.withEngineVersion(), table.layout());
        engine.checkColumns(mapping);
        return new BoundTable(target, table, mapping, types);
    }

    private void ensure(TableName table, String order, String... columns) throws SQLException {
        if (describe(table).isEmpty()) {
            create(
                    table,
                    OwnTables.comment(OwnTables.FORMAT),
                    List.of(columns),
                    "MergeTree() ORDER BY (" + order + ")");
        }
        OwnTables.checkComment(describe(table).orElseThrow().layout().comment(), OwnTables.FORMAT);
    }

    private void create(TableName table, String comment, List<String> columns, String engine)
            throws SQLException {
        List<String> commented = new ArrayList<>(columns);
        commented.set(0, columns.get(0) + " COMMENT '" + comment + "'");
        execute(
                "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE = %s"
                        .formatted(session.name(table), String.join(", ", commented), engine));
    }

    private void execute(String sql) throws SQLException {
        try {
            session.execute(sql);
        } catch (SQLException e) {
            if (ServerErrors.isDenial(e)) {
                throw target.refusal(
                        "the user may not write table %s: %s. Let it create, alter, drop, read and"
                                + " write the tables of that database.",
                        tables.target(), Causes.describe(e));
            }
            throw e;
        }
    }

    private String definition(RowType.RowField column) {
        return session.quote(column.getName()) + " " + types.of(column.getType());
    }

    @Override
    public String addColumn(TableName table, RowType.RowField column) {
        return "ALTER TABLE " + session.name(table) + " ADD COLUMN " + definition(column);
    }

    @Override
    public String addKey(TableName table, List<String> key) {
        return "create the table with ORDER BY (" + session.quoteAll(key) + ").";
    }
}
