package io.tidemark.common.sql;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.TableInput;
import io.tidemark.common.script.SqlStatement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Answers every request of the planner for a source or a sink. A scan gets the table's one input,
 * so that statements which are planned apart still share one read.
 */
public final class TableFactories
        implements org.apache.flink.table.module.Module,
                DynamicTableSourceFactory,
                DynamicTableSinkFactory {
    /** The script's tables, as far as this class needs them. */
    public interface OwnTables {
        /** The input of a table if one of our connectors reads it. */
        Optional<ChangeInput> input(ObjectIdentifier id, ResolvedCatalogTable table);

        /** The statement that declared a table. */
        Optional<SqlStatement> declaration(ObjectIdentifier id);
    }

    /** An option of our anonymous tables: the index of their source or sink in {@link #parts}. */
    private static final String PART = "tidemark.part";

    private final SqlSession session;
    private final OwnTables ownTables;
    private final NullableKeys nullableKeys;
    private final List<Object> parts = new ArrayList<>();
    private final Map<List<Object>, TableInput> inputs = new HashMap<>();

    private final Map<TableInput, List<WatermarkSpec>> watermarks = new HashMap<>();

    private final Map<TableInput, ObjectIdentifier> names = new HashMap<>();

    TableFactories(SqlSession session, OwnTables ownTables, NullableKeys nullableKeys) {
        this.nullableKeys = nullableKeys;
        this.session = session;
        this.ownTables = ownTables;
    }

    ResolvedCatalogTable tableOf(ChangeInput input) {
        return tableOf(new InputScan(session, input), input.shape().rowType(), input.shape().key());
    }

    /** Built resolved, since Flink would refuse a key that may be NULL, as a partition key may. */
    ResolvedCatalogTable tableOf(Object part, RowType rowType, List<Integer> key) {
        List<Column> columns =
                rowType.getFields().stream()
                        .<Column>map(
                                field ->
                                        Column.physical(
                                                field.getName(),
                                                DataTypes.of(field.getType()).toInternal()))
                        .toList();
        UniqueConstraint primaryKey =
                key.isEmpty()
                        ? null
                        : UniqueConstraint.primaryKey(
                                "key", key.stream().map(rowType.getFieldNames()::get).toList());
        return tableOf(
                part, new ResolvedSchema(columns, List.of(), primaryKey, List.of()), List.of());
    }

    ResolvedCatalogTable tableOf(Object part, ResolvedSchema schema, List<String> partitionKeys) {
        parts.add(part);
        CatalogTable table =
                CatalogTable.newBuilder()
                        .schema(Schema.newBuilder().fromResolvedSchema(schema).build())
                        .partitionKeys(partitionKeys)
                        .options(
                                Map.of(
                                        "connector",
                                        factoryIdentifier(),
                                        PART,
                                        String.valueOf(parts.size() - 1)))
                        .build();
        return new ResolvedCatalogTable(table, schema);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        ResolvedCatalogTable table = nullableKeys.declared(context.getCatalogTable());
        ObjectIdentifier id = context.getObjectIdentifier();
        if (partOf(table) instanceof DynamicTableSource part) {
            return part.copy();
        }
        List<Object> identity =
                List.of(id, table.getOptions(), table.getResolvedSchema().toString());
        TableInput known = inputs.get(identity);
        if (known == null) {
            ownTables.input(id, table).ifPresent(input -> inputs.put(identity, input));
        }
        if (inputs.get(identity) instanceof ChangeInput own) {
            watermarks.put(own, table.getResolvedSchema().getWatermarkSpecs());
            names.put(own, id);
            return own.insertOnly() && !watermarksOf(own).isEmpty()
                    ? new GrowingScan(session, own)
                    : new InputScan(session, own);
        }
        DynamicTableSource stock =
                stock(
                        id,
                        () ->
                                FactoryUtil.createDynamicTableSource(
                                        null,
                                        id,
                                        table,
                                        context.getEnrichmentOptions(),
                                        context.getConfiguration(),
                                        context.getClassLoader(),
                                        context.isTemporary()));
        if (!(stock instanceof ScanTableSource scan)) {
            return stock;
        }
        TableInput shared =
                inputs.computeIfAbsent(
                        identity,
                        unused ->
                                new StockInput(
                                        session,
                                        tableOf(
                                                scan.copy(),
                                                table.getResolvedSchema(),
                                                table.getPartitionKeys()),
                                        scan,
                                        session.job().uid("table", SqlSession.shortName(id)),
                                        ownTables.declaration(id)));
        watermarks.put(shared, table.getResolvedSchema().getWatermarkSpecs());
        return StockScan.of(session, shared, scan);
    }

    List<WatermarkSpec> watermarksOf(TableInput input) {
        return watermarks.getOrDefault(input, List.of());
    }

    /** The name of a table of one of our connectors. */
    ObjectIdentifier nameOf(TableInput input) {
        return requireNonNull(names.get(input));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        if (partOf(context.getCatalogTable()) instanceof DynamicTableSink part) {
            return part;
        }
        return stock(
                context.getObjectIdentifier(),
                () ->
                        FactoryUtil.createDynamicTableSink(
                                null,
                                context.getObjectIdentifier(),
                                context.getCatalogTable(),
                                context.getEnrichmentOptions(),
                                context.getConfiguration(),
                                context.getClassLoader(),
                                context.isTemporary()));
    }

    private @Nullable Object partOf(ResolvedCatalogTable table) {
        Map<String, String> options = table.getOptions();
        return factoryIdentifier().equals(options.get("connector")) && options.containsKey(PART)
                ? parts.get(Integer.parseInt(options.get(PART)))
                : null;
    }

    /** Reports a stock connector's error at the table's declaration, or at the faulty option. */
    private <T> T stock(ObjectIdentifier id, Supplier<T> create) {
        try {
            return create.get();
        } catch (ValidationException e) {
            SqlStatement declaration = ownTables.declaration(id).orElseThrow(() -> e);
            String cause = Causes.describe(e);
            String subject = "table '" + SqlSession.shortName(id) + "': ";
            Matcher unknown =
                    Pattern.compile("Unsupported options: (\\S+).*Supported options: (.*)")
                            .matcher(cause);
            if (unknown.find()) {
                String option = unknown.group(1);
                String remedy = Suggestion.forName(option, List.of(unknown.group(2).split(" ")));
                throw declaration
                        .positionOf(option)
                        .error(subject + "unknown option '" + option + "'. " + remedy);
            }
            throw declaration.position().error(subject + cause);
        }
    }

    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(this);
    }

    @Override
    public String factoryIdentifier() {
        return "tidemark";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }
}
