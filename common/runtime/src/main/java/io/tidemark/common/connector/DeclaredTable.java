package io.tidemark.common.connector;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.settings.OptionValues;
import io.tidemark.common.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table as a script declares it, with errors that point at its options.
 *
 * @param use which columns the script reads; all of them until planning has seen every statement
 */
public record DeclaredTable(
        TableShape shape,
        Map<String, String> options,
        SqlStatement statement,
        Settings settings,
        ColumnUse use) {
    /**
     * Followed by a column's name, the option that says which {@link Metadata} the column holds.
     */
    public static final String METADATA = "tidemark.metadata.";

    /**
     * The option of a connected database's table that lists the columns which the script reads of
     * it, or is a star.
     */
    public static final String READ_COLUMNS = "tidemark.read-columns";

    /** The option that every table of a connected database has. */
    public static final String CONNECTED = "tidemark.connected";

    private static final String PROPERTIES = "properties.";

    /** Refuses an option that the connector does not know, or a value that it cannot read. */
    public void checkOptions(Connector connector) {
        List<ConfigOption<?>> ofDatabase =
                connector
                        .catalog()
                        .filter(unused -> options.containsKey(CONNECTED))
                        .map(DatabaseCatalog::inheritedOptions)
                        .orElse(List.of());
        checkOptions(
                connector,
                Stream.concat(connector.options().stream(), ofDatabase.stream()).toList());
    }

    public void checkOptions(Connector connector, List<ConfigOption<?>> known) {
        Configuration values = Configuration.fromMap(options);
        for (String key : new TreeSet<>(options.keySet())) {
            if (!List.of("connector", READ_COLUMNS, CONNECTED).contains(key)
                    && !namesMetadata(key)
                    && !(connector.takesProperties() && key.startsWith(PROPERTIES))) {
                OptionValues.check("option", key, known, values, this::error);
            }
        }
    }

    private boolean namesMetadata(String option) {
        return option.startsWith(METADATA)
                && Stream.of(Metadata.values())
                        .anyMatch(kind -> kind.name().equals(options.get(option)));
    }

    /** What each {@code METADATA} column holds, by the column's name. */
    public Map<String, Metadata> metadata() {
        Map<String, Metadata> columns = new HashMap<>();
        OptionValues.withPrefix(METADATA, options)
                .forEach((column, kind) -> columns.put(column, Metadata.valueOf(kind)));
        return columns;
    }

    /** The table without its {@code METADATA} columns, in the key too. */
    public TableShape dataShape() {
        Set<String> metadata = metadata().keySet();
        List<RowType.RowField> columns = new ArrayList<>(shape.rowType().getFields());
        columns.removeIf(column -> metadata.contains(column.getName()));
        RowType data = new RowType(shape.rowType().isNullable(), columns);
        Stream<String> key = shape.keyNames().stream().filter(column -> !metadata.contains(column));
        return new TableShape(shape.name(), data, key.map(data::getFieldIndex).toList());
    }

    /**
     * The {@code METADATA} columns of the primary key, which tell the rows of different shards
     * apart.
     */
    public List<Metadata> keyMetadata() {
        return shape.keyNames().stream().map(metadata()::get).filter(Objects::nonNull).toList();
    }

    public DeclaredTable withOptions(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(options);
        all.putAll(more);
        return new DeclaredTable(shape, all, statement, settings, use);
    }

    public DeclaredTable withShape(TableShape other) {
        return new DeclaredTable(other, options, statement, settings, use);
    }

    public DeclaredTable withUse(ColumnUse known) {
        return new DeclaredTable(shape, options, statement, settings, known);
    }

    public <T> T get(ConfigOption<T> option) {
        return Configuration.fromMap(options).get(option);
    }

    public <T> Optional<T> find(ConfigOption<T> option) {
        return Configuration.fromMap(options).getOptional(option);
    }

    public String require(ConfigOption<String> option) {
        String missing = "the option '" + option.key() + "' is missing. Add it to WITH (...).";
        return find(option)
                .filter(value -> !value.isBlank())
                .orElseThrow(() -> error(option.key(), missing));
    }

    public Map<String, String> properties() {
        return OptionValues.withPrefix(PROPERTIES, options);
    }

    public Position positionOf(ConfigOption<?> option) {
        return statement.positionOf(option.key());
    }

    public ScriptException error(String option, String message) {
        return statement.positionOf(option).error("table '" + shape.name() + "': " + message);
    }

    /** Points at the column's first mention, or at the statement if LIKE brought the column. */
    public ScriptException columnError(String column, String message) {
        return statement.tokens().stream()
                .dropWhile(token -> !token.is("("))
                .filter(token -> token.isIdentifier() && token.value().equals(column))
                .map(Token::position)
                .findFirst()
                .orElse(statement.position())
                .error("table '" + shape.name() + "': column '" + column + "' " + message);
    }

    /** Leaves out the options, which may hold secrets. */
    @Override
    public String toString() {
        return shape.name();
    }
}
