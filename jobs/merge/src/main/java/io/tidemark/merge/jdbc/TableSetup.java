package io.tidemark.merge.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.Causes;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.OwnColumn;
import io.tidemark.merge.table.TargetColumn;
import io.tidemark.merge.table.TargetFit;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/** Creates a target and our tables beside it, or checks those that exist. */
final class TableSetup implements TargetFit.Remedies {
    private static final long LOCK_RETRY_MS = 20;

    private final MergeTarget target;
    private final JdbcCatalog catalog;
    private final JdbcCatalog.OwnTypes types;
    private final JdbcSession session;
    private final Optional<StagePacks> packs;
    private final OwnTables tables;
    private final TableKeys keys;

    TableSetup(JdbcDialect dialect, JdbcSession session) throws SQLException {
        this.target = dialect.target();
        this.catalog = dialect.catalog();
        this.types = catalog.ownTypes();
        this.session = session;
        this.packs = dialect.statements().packs();
        this.keys = new TableKeys(catalog, session.connection());
        this.tables = OwnTables.of(catalog.locate(session.connection(), target), target);
    }

    void check(Consumer<String> warnings) throws SQLException {
        TargetLayout existing = describe(tables.target()).orElse(null);
        if (existing != null && TargetFit.check(target, existing, this).isEmpty()) {
            ColumnMapping mapping = ColumnMapping.of(target, existing);
            Stream.concat(TargetFit.warnings(mapping).stream(), catalog.warnings(mapping).stream())
                    .forEach(warning -> warnings.accept(target.warning(existing.name(), warning)));
        }
    }

    /** Returns the target's layout afterwards. */
    TargetLayout createWhatIsMissing() throws SQLException {
        // On PostgreSQL, a crash then leaves no table without its comment.
        session.begin();
        awaitLock();
        TargetLayout layout =
                target.isMirror() ? TargetLayout.none(tables.target()) : ensureTarget();
        if (target.isMirror()) {
            ensure(
                    tables.stops(),
                    OwnTables.FORMAT,
                    "mirror %1$s, target %1$s, load_version bigint, cause %2$s NOT NULL, noted_at %3$s NOT NULL, PRIMARY KEY (mirror, target, load_version)"
                            .formatted(types.name(), types.text(), types.time()));
        }
        ensure(
                tables.ledger(),
                OwnTables.FORMAT,
                """
                target %1$s NOT NULL, load_version bigint NOT NULL, writer %1$s NOT NULL,
                epoch bigint NOT NULL, commit_id %2$s NOT NULL UNIQUE, changes bigint NOT NULL,
                rejected bigint NOT NULL, committed_at %3$s NOT NULL,
                PRIMARY KEY (target, load_version)\
                """
                        .formatted(types.name(), types.id(), types.time()));
        ensure(
                tables.writers(),
                OwnTables.FORMAT,
                "target %1$s, writer %1$s, epoch bigint NOT NULL, PRIMARY KEY (target, writer)"
                        .formatted(types.name()));
        TargetLayout rejects =
                ensure(
                        tables.rejects(),
                        OwnTables.FORMAT,
                        """
                        target %1$s NOT NULL, writer %1$s NOT NULL, load_version bigint NOT NULL,
                        reason %1$s NOT NULL, detail %2$s NOT NULL, operation %1$s NOT NULL,
                        record %3$s NOT NULL, rejected_at %4$s NOT NULL, %5$s\
                        """
                                .formatted(
                                        types.name(),
                                        types.text(),
                                        types.json(),
                                        types.time(),
                                        keys.rowNumber(List.of())));
        if (catalog.owns(session.connection(), rejects.name())) {
            ensurePrimaryKey(rejects);
        }
        ensureStage();
        ColumnMapping mapping = ColumnMapping.of(target, layout);
        if (mapping.version() != null) {
            ensure(
                    tables.tombstones(),
                    OwnTables.FORMAT,
                    """
                    %s, version %s, load_version bigint, sequence bigint, deleted_at %s NOT NULL,
                    PRIMARY KEY (%s, load_version, sequence)\
                    """
                            .formatted(
                                    Chunk.keyDefinitions(mapping),
                                    mapping.version().column().type(),
                                    types.time(),
                                    Chunk.keyNames(mapping)));
        }
        session.connection().commit();
        return layout;
    }

    /** For one table of a mirror, which has made our other tables. */
    TargetLayout createMember() throws SQLException {
        session.begin();
        TargetLayout layout = ensureTarget();
        session.connection().commit();
        session.connection().setAutoCommit(true);
        return layout;
    }

    private void ensurePrimaryKey(TargetLayout table) throws SQLException {
        session.executeAll(keys.addPrimaryKey(table).stream().toList());
    }

    /**
     * Lets a key column hold NULL, if we have created the table. Gives the reason why such rows are
     * refused, if they still are.
     */
    Optional<String> allowNull(int keyColumn) throws SQLException {
        session.begin();
        awaitLock();
        TargetLayout layout = describe(tables.target()).orElseThrow();
        ColumnMapping mapping = ColumnMapping.of(target, layout);
        String column = mapping.key().get(keyColumn).column().name();
        String refusal =
                "key column '%s' is NULL, which the table does not allow. To keep such rows, let the column be NULL, with a UNIQUE key in place of the PRIMARY KEY"
                        .formatted(column);
        if (!layout.comment().equals(TargetLayout.CREATED) && !keys.isNullable(layout, column)) {
            return Optional.of(refusal);
        }
        try {
            keys.allowNull(layout, column);
            if (mapping.version() != null) {
                keys.allowNull(
                        describe(tables.tombstones()).orElseThrow(),
                        mapping.keyAliases().get(keyColumn));
            }
        } catch (SQLException e) {
            if (!catalog.forbidsAlter(e)) {
                throw e;
            }
            return Optional.of(refusal + ". The job could not: " + Causes.describe(e));
        }
        session.connection().commit();
        return Optional.empty();
    }

    private void awaitLock() throws SQLException {
        try {
            while (!catalog.tryLockSetup(session.connection())) {
                Thread.sleep(LOCK_RETRY_MS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The wait for another job's setup was interrupted.", e);
        }
    }

    private TargetLayout ensureTarget() throws SQLException {
        TableName name = tables.target();
        boolean snapshot = target.strategy() == MergeStrategy.SNAPSHOT;
        if (describe(name).isEmpty()) {
            // The tombstones of an earlier table of this name would keep rows out.
            session.drop(tables.tombstones());
            catalog.createTypes(session.connection(), name, target);
            Map<String, String> exact = catalog.nativeTypes(session.connection(), name, target);
            String columns =
                    target.allColumns().stream()
                            .map(column -> definition(column, exact))
                            .collect(joining(", "));
            String key =
                    target.shape().hasKey()
                            ? "PRIMARY KEY (" + Sql.quoteAll(target.tableKey()) + ")"
                            : keys.rowNumber(target.columns());
            create(name, target.comment(), columns + ", " + key);
            if (snapshot) {
                String index =
                        ResourceNames.of("valid_to", name.table(), UUID.randomUUID().toString());
                session.execute("CREATE INDEX " + index + " ON " + name.sql() + " (valid_to)");
            }
        }
        TargetLayout found = describe(name).orElseThrow();
        List<String> additions = TargetFit.check(target, found, this);
        // A key rewrites the table, which may be large, so it is added only where it must be.
        if (found.comment().equals(TargetLayout.CREATED)
                && found.uniqueKeys().isEmpty()
                && catalog.demandsKey(session.connection(), name)) {
            ensurePrimaryKey(found);
        }
        session.executeAll(additions);
        TargetLayout layout =
                additions.isEmpty() && !found.uniqueKeys().isEmpty()
                        ? found
                        : describe(name).orElseThrow();
        if (snapshot && (!additions.isEmpty() || describe(tables.currentView()).isEmpty())) {
            String validTo = Sql.quote(ColumnMapping.of(target, layout).nameOf(OwnColumn.VALID_TO));
            session.execute(
                    "CREATE OR REPLACE VIEW %s AS SELECT * FROM %s WHERE %s IS NULL"
                            .formatted(tables.currentView().sql(), name.sql(), validTo));
        }
        return layout;
    }

    private void ensureStage() throws SQLException {
        Map<String, String> nullable = new LinkedHashMap<>();
        nullable.put("tidemark_refusal", types.text());
        nullable.put("tidemark_commit_ms", "bigint");
        nullable.put("tidemark_operation", "char(1)");
        target.columns().forEach(column -> nullable.put(column, types.text()));
        String definitions =
                nullable.entrySet().stream()
                        .map(column -> Sql.quote(column.getKey()) + " " + column.getValue())
                        .collect(joining(", "));
        TargetLayout stage =
                ensure(
                        tables.stage(),
                        OwnTables.STAGE_FORMAT,
                        """
                        tidemark_attempt %s, tidemark_sequence bigint, tidemark_deleted boolean NOT NULL,
                        tidemark_process_ms bigint NOT NULL, %s, PRIMARY KEY (tidemark_attempt, tidemark_sequence)\
                        """
                                .formatted(types.id(), definitions));
        session.executeAll(packs.map(each -> each.addColumns(stage)).orElse(List.of()));
        String alter = "ALTER TABLE " + stage.name().sql();
        for (Map.Entry<String, String> column : nullable.entrySet()) {
            Optional<String> has = stage.find(column.getKey()).map(TargetColumn::name);
            String name = Sql.quote(column.getKey());
            if (has.isEmpty()) {
                session.execute(alter + " ADD COLUMN " + name + " " + column.getValue());
            } else if (!has.get().equals(column.getKey())) {
                // The script has changed its letter case.
                session.execute(alter + " RENAME COLUMN " + Sql.quote(has.get()) + " TO " + name);
            }
        }
    }

    private TargetLayout ensure(TableName table, StoredFormat format, String columns)
            throws SQLException {
        if (describe(table).isEmpty()) {
            create(table, OwnTables.comment(format), columns);
        }
        TargetLayout layout = describe(table).orElseThrow();
        OwnTables.checkComment(layout.comment(), format);
        return layout;
    }

    private void create(TableName table, String comment, String columns) throws SQLException {
        session.executeAll(catalog.create(table, columns, comment));
    }

    private Optional<TargetLayout> describe(TableName table) throws SQLException {
        return catalog.describe(session.connection(), table);
    }

    private String definition(RowType.RowField column, Map<String, String> exact) {
        return Sql.quote(column.getName())
                + " "
                + exact.getOrDefault(column.getName(), catalog.type(column, target))
                + (column.getType().isNullable() ? "" : " NOT NULL")
                + (target.isMember() && column.getName().equals(MirrorColumn.BAG_KEY.name())
                        ? catalog.hidden()
                        : "");
    }

    @Override
    public String addColumn(TableName table, RowType.RowField column) {
        String name = catalog.quoteForUser(column.getName());
        return "ALTER TABLE %s ADD COLUMN %s %s"
                .formatted(quoteForUser(table), name, catalog.type(column, target));
    }

    @Override
    public String addKey(TableName table, List<String> key) {
        String columns = key.stream().map(catalog::quoteForUser).collect(joining(", "));
        return "run ALTER TABLE " + quoteForUser(table) + " ADD UNIQUE (" + columns + ");";
    }

    private String quoteForUser(TableName table) {
        return catalog.quoteForUser(requireNonNull(table.schema()))
                + "."
                + catalog.quoteForUser(table.table());
    }
}
