package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.sql.CatalogEntry;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.sql.TableFactories;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** The tables and views that a script declares, and the connectors that serve them. */
final class ScriptTables implements TableFactories.OwnTables {
    private static final Map<String, String> JARS =
            Map.of("capture", "tidemark-ingest.jar", "merge", "tidemark-merge.jar");
    private static final List<String> BUNDLED =
            List.of("filesystem", "jdbc", "kafka", "upsert-kafka", "datagen", "print", "blackhole");

    private final JobContext job;
    private final Inputs inputs;
    private final Map<String, Connector> connectors = new HashMap<>();
    private final Map<ObjectIdentifier, SqlStatement> declarations = new LinkedHashMap<>();
    private final Map<String, Map<String, NativeType>> nativeTypes = new HashMap<>();
    private final Derivations derivations = new Derivations();

    private final RollUps rollUps = new RollUps();
    private boolean foreignConnectors;

    /** Makes the input of a table of one of our connectors. */
    interface Inputs {
        Inputs AS_DECLARED =
                (table, connector, job) -> {
                    ChangeSource source = connector.source(table);
                    job.settings()
                            .repairs()
                            .noteStartingOver(
                                    "table:" + table.shape().name(), !source.skipsHistory());
                    return new ConnectorInput(table, connector::source, job);
                };

        ConnectorInput of(DeclaredTable table, Connector connector, JobContext job);
    }

    ScriptTables(JobContext job, Inputs inputs) {
        this.job = job;
        this.inputs = inputs;
        ServiceLoader.load(Connector.class)
                .forEach(connector -> connectors.put(connector.name(), connector));
    }

    /** After an {@code ADD JAR}, a connector that we cannot see may still exist. */
    void expectForeignConnectors() {
        foreignConnectors = true;
    }

    /** For a table that a connected database has. */
    void declareConnected(
            ObjectIdentifier id, SqlStatement statement, Map<String, NativeType> types) {
        declarations.put(id, statement);
        nativeTypes.put(SqlSession.shortName(id), types);
    }

    /**
     * Those of the columns that a query selects unchanged from such a table, by their names in its
     * target.
     */
    Map<String, NativeType> nativeTypesOf(Query query, TableShape target) {
        Map<String, NativeType> selected = new HashMap<>();
        query.rowWise()
                .map(rows -> rows.input().shape())
                .ifPresent(
                        input ->
                                nativeTypes
                                        .getOrDefault(input.name(), Map.of())
                                        .forEach(
                                                (column, type) -> {
                                                    int from =
                                                            input.rowType().getFieldIndex(column);
                                                    int to =
                                                            from < 0
                                                                    ? -1
                                                                    : query.positionOf(column);
                                                    if (to >= 0
                                                            && target.rowType()
                                                                    .getTypeAt(to)
                                                                    .copy(true)
                                                                    .equals(
                                                                            input.rowType()
                                                                                    .getTypeAt(from)
                                                                                    .copy(true))) {
                                                        selected.put(
                                                                target.rowType()
                                                                        .getFieldNames()
                                                                        .get(to),
                                                                type);
                                                    }
                                                }));
        return selected;
    }

    /** The connector that a {@code CREATE DATABASE} names. */
    Connector ofDatabase(String name, SqlStatement statement) {
        Connector connector = connectors.get(name);
        if (connector == null || connector.catalog().isEmpty()) {
            throw statement
                    .positionOf("connector")
                    .error(
                            "a database cannot have connector '%s'%s"
                                    .formatted(
                                            name,
                                            JARS.containsKey(name)
                                                    ? " in this jar. Run the script with "
                                                            + JARS.get(name)
                                                            + " or tidemark-all.jar."
                                                    : ". "
                                                            + Suggestion.forName(
                                                                    name,
                                                                    List.of(
                                                                            "capture",
                                                                            "changelog",
                                                                            "merge"))));
        }
        return connector;
    }

    void declare(CatalogEntry table, SqlStatement statement) {
        ObjectIdentifier id = table.id();
        declarations.put(id, statement);
        derivations.declare(table, statement);
        if (!(table.definition() instanceof ResolvedCatalogTable stored)) {
            return;
        }
        String name = stored.getOptions().get("connector");
        if (name != null
                && declared(id, stored).isEmpty()
                && !foreignConnectors
                && !isStock(name)) {
            String remedy =
                    JARS.containsKey(name)
                            ? "Run the script with " + JARS.get(name) + " or tidemark-all.jar."
                            : Suggestion.forName(
                                    name,
                                    Stream.concat(connectors.keySet().stream(), BUNDLED.stream())
                                            .toList());
            throw statement
                    .positionOf("connector")
                    .error("unknown connector '" + name + "'. " + remedy);
        }
    }

    /** In the order of their declarations. */
    Set<ObjectIdentifier> names() {
        return declarations.keySet();
    }

    /** False for a view, and for a table whose connector only writes. */
    boolean canBeRead(CatalogEntry table) {
        if (!(table.definition() instanceof ResolvedCatalogTable stored)) {
            return false;
        }
        String name = stored.getOptions().get("connector");
        Connector own = connectors.get(name);
        return own != null
                ? own.reads()
                : name != null
                        && (hasFactory(DynamicTableSourceFactory.class, name) || !isStock(name));
    }

    private static boolean isStock(String connector) {
        return hasFactory(DynamicTableSourceFactory.class, connector)
                || hasFactory(DynamicTableSinkFactory.class, connector);
    }

    private static boolean hasFactory(Class<? extends DynamicTableFactory> kind, String connector) {
        try {
            FactoryUtil.discoverFactory(
                    Thread.currentThread().getContextClassLoader(), kind, connector);
            return true;
        } catch (ValidationException none) {
            return false;
        }
    }

    /** The table with its options checked, if one of our connectors serves it. */
    Optional<DeclaredTable> declared(ObjectIdentifier id, ResolvedCatalogTable table) {
        Connector connector = connectors.get(table.getOptions().get("connector"));
        SqlStatement statement = declarations.get(id);
        if (connector == null || statement == null) {
            return Optional.empty();
        }
        DeclaredTable declared =
                new DeclaredTable(
                        TableShape.of(SqlSession.shortName(id), table.getResolvedSchema()),
                        table.getOptions(),
                        statement,
                        job.settings(),
                        ColumnUse.ALL);
        declared.checkOptions(connector);
        if (table.getResolvedSchema().getColumns().stream()
                .anyMatch(Column.MetadataColumn.class::isInstance)) {
            throw declared.error(
                    "connector",
                    "'"
                            + connector.name()
                            + "' takes only the METADATA columns of its own CREATE TABLE. Declare"
                            + " them there.");
        }
        MetadataColumns.check(declared);
        return Optional.of(declared);
    }

    boolean isOwnConnector(String name) {
        return connectors.containsKey(name);
    }

    Connector connectorOf(DeclaredTable table) {
        return requireNonNull(connectors.get(table.options().get("connector")));
    }

    @Override
    public Optional<ChangeInput> input(ObjectIdentifier id, ResolvedCatalogTable table) {
        return declared(id, table)
                .map(
                        declared -> {
                            ChangeInput input = inputs.of(declared, connectorOf(declared), job);
                            rollUps.noteTable(input, declared);
                            return input;
                        });
    }

    @Override
    public Optional<SqlStatement> declaration(ObjectIdentifier id) {
        return Optional.ofNullable(declarations.get(id));
    }

    RollUps rollUps() {
        return rollUps;
    }

    Derivations derivations() {
        return derivations;
    }
}
