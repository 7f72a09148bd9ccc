package io.tidemark.common.connector;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/**
 * Implements one value of a table's {@code 'connector'} option, and is found through {@link
 * java.util.ServiceLoader}. Unlike a Flink connector it reads or writes whole {@link Change}s. Its
 * methods run during planning, so they must not connect to a server.
 */
public interface Connector {
    ConfigOption<String> VERSION_COLUMN =
            ConfigOptions.key("version-column")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A column outside the key that holds the row's"
                                + " [version](changelog.md#versions). A change with a lower version"
                                + " than the row's is skipped. Of two equal versions, the later one"
                                + " wins.");

    /** Whether a table that is only copied into {@code merge} has a key index too. */
    enum KeyIndex {
        AUTO,
        ALWAYS
    }

    ConfigOption<KeyIndex> KEY_INDEX =
            ConfigOptions.key("key-index")
                    .enumType(KeyIndex.class)
                    .defaultValue(KeyIndex.AUTO)
                    .withDescription(
                            "`auto` leaves out the key index if the table is only copied into"
                                + " `merge`. `always` keeps it then too, which Debezium's"
                                + " [unchanged values](#debezium) need. `always` is refused unless"
                                + " changes are matched by key.");

    String name();

    List<ConfigOption<?>> options();

    /** Whether it takes {@code properties.*} beside its options. */
    default boolean takesProperties() {
        return false;
    }

    /** False if it has no {@link #source}. */
    default boolean reads() {
        return true;
    }

    /** Empty unless a database can have this connector. */
    default Optional<DatabaseCatalog> catalog() {
        return Optional.empty();
    }

    /** The options that make its source read the table once and end, as {@code verify} needs. */
    default Map<String, String> optionsToReadOnce() {
        return Map.of();
    }

    default ChangeSource source(DeclaredTable table) {
        throw table.error(
                "connector",
                "a '%s' table can only be written. To read its rows, declare a table with another connector."
                        .formatted(name()));
    }

    default ChangeSink sink(DeclaredTable table) {
        throw table.error(
                "connector",
                "a '"
                        + name()
                        + "' table can only be read. Write to a 'changelog' or 'merge' table.");
    }

    /** Takes the options of a {@code CREATE DATABASE}, under the database's name. */
    default MirrorSource mirrorSource(DeclaredTable database) {
        throw database.error(
                "connector",
                "a '%s' database can only be written. To copy its tables, connect to it with 'capture' too."
                        .formatted(name()));
    }

    /**
     * Takes the options of the {@code CREATE DATABASE} that is to be a copy of another.
     *
     * @param source the name of that other database
     * @param presets the tables that have options of their own, by their names
     */
    default MirrorSink mirrorSink(
            DeclaredTable database, String source, Map<String, DeclaredTable> presets) {
        throw database.error(
                "connector",
                "only a 'merge' database can be the copy of another. For a topic, write CREATE"
                        + " TOPIC name WITH META AS DATABASE "
                        + source
                        + ".");
    }
}
