package io.tidemark.common.changelog.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.connector.SourceLineage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A topic is known by Kafka's id, so one that was deleted and created again is another. */
record TopicLineage(Topic topic, @Nullable String onlyTable, List<String> key)
        implements SourceLineage {
    @Override
    public Optional<Identity> identify() {
        return topic.id()
                .map(
                        id ->
                                new Identity(
                                        "topic " + id + (onlyTable == null ? "" : " " + onlyTable),
                                        "",
                                        List.of(),
                                        compactsRows()
                                                ? "the compaction of topic '" + topic + "'"
                                                : null));
    }

    /** Whether one row's message may remove another's. Judged by the first message. */
    private boolean compactsRows() {
        if (!topic.isCompacted()) {
            return false;
        } else if (key.isEmpty()) {
            return true;
        }
        CommittedRecords records = new CommittedRecords(topic);
        List<String> first = new ArrayList<>();
        boolean found =
                records.hasAnyFrom(
                        records.firstOffsets(),
                        record ->
                                record.value() != null
                                        && record.key() != null
                                        && first.add(
                                                new String(record.key(), UTF_8)
                                                        .toLowerCase(Locale.ROOT)));
        return found
                && (first.get(0).startsWith("{")
                        ? !key.stream()
                                .allMatch(
                                        column ->
                                                first.get(0)
                                                        .contains(
                                                                '"'
                                                                        + column.toLowerCase(
                                                                                Locale.ROOT)
                                                                        + '"'))
                        : key.size() > 1);
    }

    @Override
    public boolean hasAllRows() {
        return new CommittedRecords(topic).hasItsStart();
    }
}
