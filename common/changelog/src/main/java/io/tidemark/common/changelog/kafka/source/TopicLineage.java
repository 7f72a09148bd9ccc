package io.tidemark.common.changelog.kafka.source;

import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.connector.SourceLineage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** A topic is known by Kafka's id, so one that was deleted and created again is another. */
record TopicLineage(Topic topic, @Nullable String onlyTable) implements SourceLineage {
    @Override
    public Optional<Identity> identify() {
        try (Admin admin = Admin.create(topic.properties(Map.of()))) {
            return topic.id(admin)
                    .join()
                    .map(
                            id ->
                                    new Identity(
                                            "topic "
                                                    + id
                                                    + (onlyTable == null ? "" : " " + onlyTable),
                                            "",
                                            List.of(),
                                            null));
        }
    }

    @Override
    public boolean hasAllRows() {
        return new CommittedRecords(topic)
                .firstOffsets().values().stream().allMatch(offset -> offset == 0);
    }
}
