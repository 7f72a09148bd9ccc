package io.tidemark.common.changelog;

import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicRegistry;
import io.tidemark.common.changelog.options.ChangelogOptions;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;

/**
 * The tables of a {@code changelog} database: one for each topic whose writer has published its
 * columns, or with the option {@code topic}, those of that one.
 */
public final class TopicCatalog implements DatabaseCatalog {
    private static final String TOPIC = ChangelogOptions.TOPIC.key();
    private static final String TABLE_NAME = ChangelogOptions.TABLE_NAME.key();

    @Override
    public List<ConfigOption<?>> ownOptions() {
        return List.of();
    }

    @Override
    public Map<String, String> optionsOf(String table, Map<String, String> database) {
        Map<String, String> options = new HashMap<>(database);
        options.put(database.containsKey(TOPIC) ? TABLE_NAME : TOPIC, table);
        return options;
    }

    @Override
    public List<String> list(DeclaredTable table) {
        return table.options().containsKey(TABLE_NAME)
                ? published(table).stream().map(TableMeta::table).toList()
                : TopicRegistry.readAll(Topic.of(table)).entrySet().stream()
                        .filter(
                                topic ->
                                        topic.getValue().stream()
                                                .anyMatch(entry -> entry.tables().size() == 1))
                        .map(Map.Entry::getKey)
                        .toList();
    }

    @Override
    public Optional<Description> describe(DeclaredTable table) {
        return among(published(table), table);
    }

    /** The one of a topic's tables that the options mean. */
    public static Optional<Description> among(List<TableMeta> published, DeclaredTable table) {
        String name = table.options().get(TABLE_NAME);
        if (name == null && published.size() > 1) {
            throw table.error(
                    TOPIC,
                    "topic '%s' holds several tables. Connect to it with CREATE DATABASE name WITH ('connector' = 'changelog', 'topic' = '%1$s')."
                            .formatted(table.options().get(TOPIC)));
        }
        return published.stream()
                .filter(meta -> name == null || name.equals(meta.table()))
                .findFirst()
                .map(meta -> new Description(meta.toShape(), Map.of(), meta.nativeTypes()));
    }

    private static List<TableMeta> published(DeclaredTable table) {
        Topic topic = Topic.of(table);
        List<TopicRegistry.Entry> entries =
                TopicRegistry.readAll(topic).getOrDefault(topic.name(), List.of());
        Optional<String> id =
                entries.isEmpty() ? Optional.empty() : topic.id().map(Object::toString);
        return entries.stream()
                .filter(entry -> id.equals(Optional.of(entry.topicId())))
                .findFirst()
                .map(TopicRegistry.Entry::tables)
                .orElse(List.of());
    }
}
