package io.tidemark.common.connector;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.mirror.NativeType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/**
 * The tables behind a {@code CREATE DATABASE} with a connector. Unlike the connector's own methods,
 * these connect. They change nothing. Each takes a table that has its options, and no columns yet.
 */
public interface DatabaseCatalog {
    /** The option of a database that names where its tables are. */
    ConfigOption<String> SCHEMA =
            ConfigOptions.key("schema")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The schema of its tables, or in MySQL and ClickHouse the database."
                                    + " Default: the URL's own.");

    /**
     * A table that can be read.
     *
     * @param leftOut the columns that cannot, each with the reason
     * @param nativeTypes of the columns whose copies can keep them, by their names
     */
    record Description(
            TableShape shape, Map<String, String> leftOut, Map<String, NativeType> nativeTypes) {}

    /**
     * A target that exists.
     *
     * @param columns those that a script may write
     * @param keys its unique keys
     * @param madeByUs whether a job has created it, and so may add columns
     */
    record Existing(List<String> columns, List<Set<String>> keys, boolean madeByUs) {}

    /** The options that a database takes beside those of a table. */
    default List<ConfigOption<?>> ownOptions() {
        return List.of(SCHEMA);
    }

    /** Those of its own options that stay among the options of its tables. */
    default List<ConfigOption<?>> inheritedOptions() {
        return List.of();
    }

    /** The options of one table, from those of its database. */
    default Map<String, String> optionsOf(String table, Map<String, String> database) {
        Map<String, String> options = new HashMap<>(database);
        String schema = options.remove(SCHEMA.key());
        options.put("table-name", schema == null ? table : schema + "." + table);
        return options;
    }

    /** The names of the tables that can be read, beside this one. */
    default List<String> list(DeclaredTable table) {
        return List.of();
    }

    default Optional<Description> describe(DeclaredTable table) {
        return Optional.empty();
    }

    default Optional<Existing> findTarget(DeclaredTable table) {
        return Optional.empty();
    }
}
