package io.tidemark.common.sql;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.input.LateRowGuard;
import io.tidemark.common.input.TableInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.operations.ExecutableOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.SourceQueryOperation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.jspecify.annotations.Nullable;

/** Flink's table environment for one script, with errors that point into the script. */
public final class SqlSession {

    /** Flink's own switch for ORDER BY in a streaming job. The sort waits for the end of input. */
    private static final String SORT_AT_END = "__table.exec.sort.non-temporal.enabled__";

    /** A database that does not exist, so that SHOW TABLES never lists our own views in it. */
    public static final String HIDDEN = "`tidemark$hidden`";

    private final StreamTableEnvironment tables;
    private final TableEnvironmentImpl internals;
    private final JobContext job;
    private final NullableKeys nullableKeys;
    private final TableFactories factories;
    private final ConnectedCatalog connected;
    private final LateRowGuards guards;
    private final FlinkErrors errors;

    /** The inputs that the running {@link #probe} has scanned; null outside a probe. */
    private @Nullable Set<TableInput> probed;

    private @Nullable Translation translating;
    private int hiddenViews;

    private record Translation(SqlText statement, String uid) {}

    public SqlSession(JobContext job, TableFactories.OwnTables ownTables) {
        this.job = job;
        this.tables = StreamTableEnvironment.create(job.environment());
        this.internals = (TableEnvironmentImpl) tables;
        this.nullableKeys = new NullableKeys(internals.getCatalogManager());
        this.factories = new TableFactories(this, ownTables, nullableKeys);
        this.guards = new LateRowGuards(this, factories);
        this.connected =
                new ConnectedCatalog(tables.getCurrentCatalog(), tables.getCurrentDatabase());
        this.errors = new FlinkErrors(connected);
        tables.useCatalog(null);
        internals.getCatalogManager().unregisterCatalog(connected.getName(), false);
        tables.registerCatalog(connected.getName(), connected);
        tables.useCatalog(connected.getName());
        tables.loadModule("tidemark", factories);
        // Flink's getLocalTimeZone() reads only what is set here, and not the job's configuration.
        tables.getConfig()
                .set(
                        TableConfigOptions.LOCAL_TIME_ZONE,
                        tables.getConfig().get(TableConfigOptions.LOCAL_TIME_ZONE));
        tables.getConfig()
                .set(
                        ExecutionConfigOptions.TABLE_EXEC_UID_GENERATION,
                        ExecutionConfigOptions.UidGeneration.ALWAYS)
                .set(ExecutionConfigOptions.TABLE_EXEC_UID_FORMAT, PlannedOperators.UID_FORMAT);
    }

    /** Adds the {@link OwnFunctions}, but for those that the script has {@code declared}. */
    public void addOwnFunctions(Set<String> declared) {
        tables.loadModule("tidemark-time", new OwnFunctions(localZone(), declared));
    }

    public void connect(ConnectedCatalog.Databases databases) {
        connected.connect(databases);
    }

    /** Whether a table is in the catalog that has the connected databases. */
    public boolean mayBeConnected(ObjectIdentifier table) {
        return table.getCatalogName().equals(connected.getName());
    }

    public ObjectIdentifier qualify(ObjectPath connectedTable) {
        return ObjectIdentifier.of(
                connected.getName(),
                connectedTable.getDatabaseName(),
                connectedTable.getObjectName());
    }

    /** As {@link #find}, but asks no connected database. */
    public Optional<CatalogEntry> findDeclared(ObjectIdentifier id) {
        return connected.amongDeclared(() -> find(id));
    }

    public CatalogEntry create(ObjectIdentifier id, CatalogTable table, SqlText text) {
        return placing(
                text,
                () -> {
                    catalog().createTable(table, id, false);
                    return find(id).orElseThrow();
                });
    }

    public ScriptException unknownColumn(Token name) {
        return name.error(errors.unknownColumn(name.value()));
    }

    public void learnDatabase(String name) {
        errors.learn(name, List.of());
    }

    /** Says why a column that a database has is not in its table. */
    public void learnMissing(Map<String, String> reasons) {
        errors.learnMissing(reasons);
    }

    public JobContext job() {
        return job;
    }

    public ZoneId localZone() {
        return tables.getConfig().getLocalTimeZone();
    }

    public ParsedStatement parse(SqlText text) {
        return new ParsedStatement(this, text, operationOf(text));
    }

    private Operation operationOf(SqlText text) {
        return placing(text, () -> internals.getParser().parse(text.sql()).get(0));
    }

    TableResult execute(Operation operation, SqlText text) {
        translating = null;
        return placing(text, () -> internals.executeInternal(operation));
    }

    public Query query(SqlText text) {
        return parse(text).query();
    }

    /** The {@code WATERMARK FOR} clauses of the tables that a query reads. */
    public List<WatermarkSpec> watermarksBehind(Query query) {
        return query.inputs().stream()
                .flatMap(tableInput -> factories.watermarksOf(tableInput).stream())
                .toList();
    }

    public Optional<CatalogEntry> find(ObjectIdentifier id) {
        return catalog().getTable(id).map(CatalogEntry::of);
    }

    /** The databases of a catalog that a script can name. */
    public List<String> databases(String catalog) {
        return catalog().listSchemas(catalog).stream().filter(name -> !name.contains("$")).toList();
    }

    public String currentDatabase() {
        return catalog().getCurrentDatabase();
    }

    CatalogManager catalog() {
        return internals.getCatalogManager();
    }

    public ObjectIdentifier qualify(List<Token> path) {
        List<String> names = path.stream().filter(Token::isIdentifier).map(Token::value).toList();
        return placing(
                SqlText.of(path),
                () -> catalog().qualifyIdentifier(UnresolvedIdentifier.of(names)));
    }

    /** A table's name as a user would write it, without the default catalog and database. */
    public static String shortName(ObjectIdentifier id) {
        List<String> parts = id.toList();
        boolean defaultCatalog =
                id.getCatalogName().equals(TableConfigOptions.TABLE_CATALOG_NAME.defaultValue());
        boolean defaultDatabase =
                id.getDatabaseName().equals(TableConfigOptions.TABLE_DATABASE_NAME.defaultValue());
        return String.join(
                ".", parts.subList(!defaultCatalog ? 0 : defaultDatabase ? 2 : 1, parts.size()));
    }

    /** Registers a new table or view, so that errors can suggest its name and its columns. */
    public void learn(ObjectIdentifier table, List<String> columns) {
        errors.learn(shortName(table), columns);
        nullableKeys.add(table);
    }

    /** Lets SQL read an input under a name. It hides a table of that name. */
    public void expose(ObjectIdentifier name, ChangeInput tableInput, SqlText text) {
        learn(name, tableInput.shape().rowType().getFieldNames());
        Table scan = table(factories.tableOf(tableInput));
        placing(
                text,
                () -> {
                    catalog().dropTemporaryTable(name, true);
                    tables.createTemporaryView(name.asSerializableString(), scan);
                    return name;
                });
    }

    /** Lets SQL read an input under a name of our own, which is returned. */
    public String exposeHidden(ChangeInput tableInput) {
        return exposeHidden(tableInput, String.valueOf(++hiddenViews));
    }

    /**
     * The same for a name that may get into a signature, and so must not depend on other
     * statements.
     */
    public String exposeHidden(ChangeInput tableInput, String view) {
        String name = HIDDEN + "." + Token.quote(view);
        tables.createTemporaryView(name, table(factories.tableOf(tableInput)));
        return name;
    }

    /** A select list over rows that no statement can name, such as a window's aggregates. */
    public Query select(SqlText list, TableShape rows, List<Token> where) {
        ChangeInput planned =
                ChangeInput.of(
                        rows,
                        () -> {
                            throw new IllegalStateException(
                                    "These rows are only planned against, never read.");
                        });
        list.add(" FROM " + exposeHidden(planned));
        return query(where.isEmpty() ? list : list.add(" WHERE ").add(where));
    }

    /** Passes the jars that the script added on to the job. */
    public void finish() {
        // Flink hands the session's resource manager only to an operation that it executes.
        internals.executeInternal(
                new ExecutableOperation() {
                    @Override
                    public TableResultInternal execute(Context context) {
                        context.getResourceManager().addJarConfiguration(tables.getConfig());
                        return TableResultImpl.TABLE_RESULT_OK;
                    }

                    @Override
                    public String asSummaryString() {
                        return "list the added jars";
                    }
                });
        tables.getConfig()
                .getOptional(PipelineOptions.JARS)
                .ifPresent(
                        jars ->
                                job.environment()
                                        .configure(
                                                new Configuration()
                                                        .set(PipelineOptions.JARS, jars)));
    }

    Table table(ResolvedCatalogTable definition) {
        return internals.createTable(
                new SourceQueryOperation(ContextResolvedTable.anonymous(definition)));
    }

    /**
     * Parses a query under {@link NullableKeys}. Empty if the script has no table that needs it.
     */
    Optional<QueryOperation> parseWithNullableKeys(SqlText text) {
        return nullableKeys
                .during(() -> operationOf(text))
                .map(
                        parsed ->
                                parsed instanceof ModifyOperation insert
                                        ? insert.getChild()
                                        : (QueryOperation) parsed);
    }

    /** Plans a query on placeholders, and collects the inputs it scans. Adds nothing to the job. */
    TapSink probe(Query query, List<Integer> key, Set<TableInput> scanned) {
        probed = scanned;
        TapSink tap;
        try {
            tap = tap(query, key, true, null);
        } finally {
            probed = null;
        }
        PlannedOperators.demandKnown(tap.input(), query.text().start());
        guards.addFor(tap.input(), query.text());
        return tap;
    }

    TapSink tap(Query query, List<Integer> key, boolean bounded, @Nullable String uid) {
        TapSink tap = new TapSink(!key.isEmpty());
        translate(
                new SinkModifyOperation(
                        ContextResolvedTable.anonymous(
                                factories.tableOf(tap, query.rowType(), key)),
                        query.operation()),
                query.text(),
                bounded,
                uid);
        return tap;
    }

    /** With a {@code strategy}, the rows must bring Flink's watermarks. */
    DataStream<RowData> scan(TableInput tableInput, @Nullable WatermarkStrategy<RowData> strategy) {
        if (probed != null) {
            probed.add(tableInput);
            return new DataStream<>(job.environment(), new PlaceholderSource(tableInput));
        }
        Translation reader = translating;
        if (reader == null) {
            // For EXPLAIN, which builds a graph and never runs it.
            RowType type =
                    tableInput instanceof ChangeInput own
                            ? own.shape().rowType()
                            : RowType.of(new IntType());
            return job.environment()
                    .fromData(
                            List.<RowData>of(new GenericRowData(type.getFieldCount())),
                            InternalTypeInfo.of(
                                    (RowType) LogicalTypeUtils.removeTimeAttributes(type)));
        }
        Optional<LateRowGuard> guard = guards.of(reader.statement, tableInput);
        DataStream<RowData> rows =
                guard.isPresent() ? guard.get().rows(reader.uid) : tableInput.rows(reader.uid);
        if (tableInput instanceof ConnectorInput
                && rows instanceof SingleOutputStreamOperator<RowData> operator) {
            job.rejects().of(operator);
        }
        return strategy == null || guard.isPresent()
                ? rows
                : rows.assignTimestampsAndWatermarks(strategy);
    }

    /** Plans a write. Without a {@code uid}, the operators are only inspected and never run. */
    List<Transformation<?>> translate(
            ModifyOperation operation, SqlText text, boolean bounded, @Nullable String uid) {
        tables.getConfig().set(SORT_AT_END, String.valueOf(bounded));
        translating = uid == null ? null : new Translation(text, uid);
        List<Transformation<?>> sinks =
                placing(text, () -> internals.getPlanner().translate(List.of(operation)));
        if (uid != null) {
            PlannedOperators.stabilizeUids(sinks, uid);
        }
        return sinks;
    }

    /** Runs a call into Flink, and turns its failure into an error at a place in the script. */
    private <T> T placing(SqlText text, Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
            throw errors.place(e, text);
        }
    }
}
