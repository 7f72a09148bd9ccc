package io.tidemark.common.changelog;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.json.MessageReader;
import io.tidemark.common.json.MessageReader.Envelope;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** {@code 'connector' = 'changelog'}. */
public final class ChangelogConnector implements Connector {
    static final ConfigOption<String> TOPIC =
            ConfigOptions.key("topic").stringType().noDefaultValue();
    static final ConfigOption<String> PATH =
            ConfigOptions.key("path").stringType().noDefaultValue();
    static final ConfigOption<Envelope> ENVELOPE =
            ConfigOptions.key("envelope").enumType(Envelope.class).defaultValue(Envelope.AUTO);
    static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate").booleanType().defaultValue(true);
    static final ConfigOption<String> TABLE_NAME =
            ConfigOptions.key("table-name").stringType().noDefaultValue();
    static final ConfigOption<Boolean> BOUNDED =
            ConfigOptions.key("bounded").booleanType().defaultValue(false);
    static final ConfigOption<Boolean> BACKSLASH_ESCAPES =
            ConfigOptions.key("backslash-escapes").booleanType().noDefaultValue();

    @Override
    public String name() {
        return "changelog";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of(
                TOPIC,
                PATH,
                ENVELOPE,
                DEDUPLICATE,
                VERSION_COLUMN,
                TABLE_NAME,
                BOUNDED,
                BACKSLASH_ESCAPES,
                KEY_INDEX,
                NotationOptions.DATE_ORDER,
                NotationOptions.TIMESTAMP_UNIT,
                NotationOptions.TIME_ZONE,
                NotationOptions.DECIMAL_ENCODING,
                NotationOptions.DECIMAL_SEPARATOR);
    }

    @Override
    public boolean takesProperties() {
        return true;
    }

    @Override
    public Map<String, String> optionsToReadOnce() {
        return Map.of(BOUNDED.key(), "true");
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        if (table.find(DEDUPLICATE).orElse(false) && !table.shape().hasKey()) {
            throw table.error(
                    DEDUPLICATE.key(),
                    "changes can only be matched by a key. Declare a PRIMARY KEY, or remove"
                            + " 'deduplicate'.");
        }
        if (!table.get(DEDUPLICATE) && table.find(VERSION_COLUMN).isPresent()) {
            throw table.error(
                    DEDUPLICATE.key(),
                    "versions are compared by the key index, which this turns off. Remove"
                            + " 'deduplicate' or 'version-column'.");
        }
        boolean matchedByKey = table.shape().hasKey() && table.get(DEDUPLICATE);
        if (!matchedByKey && table.get(KEY_INDEX) == KeyIndex.ALWAYS) {
            throw table.error(
                    KEY_INDEX.key(),
                    "the key index needs a PRIMARY KEY, with 'deduplicate' left on. Declare one, or"
                            + " remove 'key-index'.");
        }
        MessageReader.Format format =
                new MessageReader.Format(
                        NotationOptions.asWritten(table),
                        table.get(ENVELOPE),
                        matchedByKey,
                        table.find(TABLE_NAME).orElse(null),
                        NotationOptions.of(table),
                        table.use());
        return inKafka(table)
                ? new TopicSource(
                        Topic.of(table), format, table.get(BOUNDED), table.settings().name())
                : new FilesSource(
                        table.require(PATH),
                        new ChangeFileFormat(format, table.find(BACKSLASH_ESCAPES).orElse(null)),
                        table.positionOf(PATH));
    }

    @Override
    public ChangeSink sink(DeclaredTable table) {
        if (table.get(ENVELOPE) != Envelope.AUTO && table.get(ENVELOPE) != Envelope.DEBEZIUM) {
            throw table.error(
                    ENVELOPE.key(),
                    "changes are written only as Debezium messages. Remove 'envelope'.");
        }
        TableShape named =
                new TableShape(
                        table.find(TABLE_NAME).orElse(table.shape().name()),
                        table.shape().rowType(),
                        table.shape().key());
        return inKafka(table)
                ? new TopicSink(Topic.of(table), named, table.settings())
                : new FilesSink(
                        table.require(PATH), named, table.settings(), table.positionOf(PATH));
    }

    private static boolean inKafka(DeclaredTable table) {
        if (table.find(TOPIC).isPresent() == table.find(PATH).isPresent()) {
            throw table.error(PATH.key(), "give either 'topic', for Kafka, or 'path', for files.");
        }
        return table.find(TOPIC).isPresent();
    }
}
