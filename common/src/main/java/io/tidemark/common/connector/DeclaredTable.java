package io.tidemark.common.connector;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.settings.OptionValues;
import io.tidemark.common.settings.Settings;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** A table as a script declares it, with errors that point at its options. */
public record DeclaredTable(
        TableShape shape, Map<String, String> options, SqlStatement statement, Settings settings) {
    private static final String PROPERTIES = "properties.";

    /** Refuses an option that the connector does not know, or a value that it cannot read. */
    public void checkOptions(Connector connector) {
        for (String key : new TreeSet<>(options.keySet())) {
            if (!key.equals("connector")
                    && !(connector.takesProperties() && key.startsWith(PROPERTIES))) {
                OptionValues.fault(
                                "option", key, connector.options(), Configuration.fromMap(options))
                        .ifPresent(
                                fault -> {
                                    throw error(key, fault);
                                });
            }
        }
    }

    public <T> T get(ConfigOption<T> option) {
        return Configuration.fromMap(options).get(option);
    }

    public <T> Optional<T> find(ConfigOption<T> option) {
        return Configuration.fromMap(options).getOptional(option);
    }

    public String require(ConfigOption<String> option) {
        return find(option)
                .filter(value -> !value.isBlank())
                .orElseThrow(
                        () ->
                                error(
                                        option.key(),
                                        "the option '"
                                                + option.key()
                                                + "' is missing. Add it to WITH (...)."));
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

    /** Leaves out the options, which may hold secrets. */
    @Override
    public String toString() {
        return shape.name();
    }
}
