package io.tidemark.common.changelog;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.file.ChangeFileFormat;
import io.tidemark.common.changelog.file.ChangeFileSink;
import io.tidemark.common.changelog.file.ChangeFileSource;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicRegistration;
import io.tidemark.common.changelog.kafka.sink.TopicSink;
import io.tidemark.common.changelog.kafka.source.MirrorTopicSource;
import io.tidemark.common.changelog.kafka.source.TopicSource;
import io.tidemark.common.changelog.options.ChangelogOptions;
import io.tidemark.common.changelog.options.NotationOptions;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.MirrorSource;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.format.message.MessageReader.Envelope;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.RepairRequests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;

/** {@code 'connector' = 'changelog'}. */
public final class ChangelogConnector implements Connector {
    @Override
    public String name() {
        return "changelog";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of(
                ChangelogOptions.TOPIC,
                ChangelogOptions.PATH,
                ChangelogOptions.ENVELOPE,
                ChangelogOptions.DEDUPLICATE,
                VERSION_COLUMN,
                ChangelogOptions.TABLE_NAME,
                ChangelogOptions.BOUNDED,
                ChangelogOptions.BACKSLASH_ESCAPES,
                KEY_INDEX,
                NotationOptions.DATE_ORDER,
                NotationOptions.TIMESTAMP_UNIT,
                NotationOptions.TIME_ZONE,
                NotationOptions.DECIMAL_ENCODING,
                NotationOptions.DECIMAL_SEPARATOR);
    }

    @Override
    public Optional<DatabaseCatalog> catalog() {
        return Optional.of(new TopicCatalog());
    }

    @Override
    public boolean takesProperties() {
        return true;
    }

    @Override
    public Map<String, String> optionsToReadOnce() {
        return Map.of(ChangelogOptions.BOUNDED.key(), "true");
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        if (table.find(ChangelogOptions.DEDUPLICATE).orElse(false) && !table.shape().hasKey()) {
            throw table.error(
                    ChangelogOptions.DEDUPLICATE.key(),
                    "changes can only be matched by a key. Declare a PRIMARY KEY, or remove"
                            + " 'deduplicate'.");
        }
        if (!table.get(ChangelogOptions.DEDUPLICATE) && table.find(VERSION_COLUMN).isPresent()) {
            throw table.error(
                    ChangelogOptions.DEDUPLICATE.key(),
                    "versions are compared by the key index, which this turns off. Remove"
                            + " 'deduplicate' or 'version-column'.");
        }
        boolean matchedByKey = table.shape().hasKey() && table.get(ChangelogOptions.DEDUPLICATE);
        if (!matchedByKey && table.get(KEY_INDEX) == KeyIndex.ALWAYS) {
            throw table.error(
                    KEY_INDEX.key(),
                    "the key index needs a PRIMARY KEY, with 'deduplicate' left on. Declare one, or"
                            + " remove 'key-index'.");
        }
        MessageReader.Format format =
                new MessageReader.Format(
                        NotationOptions.asWritten(table),
                        table.get(ChangelogOptions.ENVELOPE),
                        matchedByKey,
                        table.find(ChangelogOptions.TABLE_NAME).orElse(null),
                        NotationOptions.of(table),
                        table.use());
        return inKafka(table)
                ? new TopicSource(
                        Topic.of(table),
                        format,
                        table.get(ChangelogOptions.BOUNDED),
                        table.settings().name())
                : new ChangeFileSource(
                        table.require(ChangelogOptions.PATH),
                        new ChangeFileFormat(
                                format,
                                table.find(ChangelogOptions.BACKSLASH_ESCAPES).orElse(null)),
                        table.positionOf(ChangelogOptions.PATH));
    }

    @Override
    public MirrorSource mirrorSource(DeclaredTable database) {
        if (database.find(ChangelogOptions.TOPIC).isEmpty()) {
            throw database.error(
                    "connector",
                    "a whole database comes from one topic. Name it with the option 'topic'.");
        }
        RepairRequests repairs = database.settings().repairs();
        return new MirrorTopicSource(
                new TopicSource(
                        Topic.of(database),
                        new MessageReader.Format(database.shape(), Envelope.DEBEZIUM, false, null),
                        database.get(ChangelogOptions.BOUNDED),
                        database.settings().name(),
                        true),
                repairs.names(RepairFlag.RESNAPSHOT, database.shape().name())
                        ? repairs.reread()
                        : RepairRequest.NONE);
    }

    @Override
    public ChangeSink sink(DeclaredTable table) {
        if (table.get(ChangelogOptions.ENVELOPE) != Envelope.AUTO
                && table.get(ChangelogOptions.ENVELOPE) != Envelope.DEBEZIUM) {
            throw table.error(
                    ChangelogOptions.ENVELOPE.key(),
                    "changes are written only as Debezium messages. Remove 'envelope'.");
        }
        TableShape named =
                new TableShape(
                        table.find(ChangelogOptions.TABLE_NAME).orElse(table.shape().name()),
                        table.shape().rowType(),
                        table.shape().key());
        return inKafka(table)
                ? new TopicSink(
                        Topic.of(table),
                        named,
                        table.settings(),
                        table.options().containsKey(DeclaredTable.CONNECTED)
                                ? TopicRegistration.Purpose.CONNECTED
                                : TopicRegistration.Purpose.DECLARED,
                        null,
                        null,
                        Map.of())
                : new ChangeFileSink(
                        table.require(ChangelogOptions.PATH),
                        named,
                        table.settings(),
                        table.positionOf(ChangelogOptions.PATH));
    }

    private static boolean inKafka(DeclaredTable table) {
        if (table.find(ChangelogOptions.TOPIC).isPresent()
                == table.find(ChangelogOptions.PATH).isPresent()) {
            throw table.error(
                    ChangelogOptions.PATH.key(),
                    "give either 'topic', for Kafka, or 'path', for files.");
        }
        return table.find(ChangelogOptions.TOPIC).isPresent();
    }
}
