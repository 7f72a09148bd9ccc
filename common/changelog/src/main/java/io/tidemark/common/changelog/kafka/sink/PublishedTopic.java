package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicRegistration;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.PreflightCheck;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.syntax.TopicStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The sink of a {@code CREATE TOPIC}. All its tables share one writer, and so one transaction. */
public final class PublishedTopic implements PreflightCheck {
    /** The changes of one table. */
    public record Rows(
            TableShape table,
            DataStream<Event> changes,
            boolean insertOnly,
            @Nullable Provenance provenance) {}

    private final Topic topic;
    private final List<TableShape> tables;
    private final boolean shared;
    private final boolean withMeta;
    private final Settings settings;

    public PublishedTopic(TopicStatement statement, List<TableShape> tables, Settings settings) {
        this.topic =
                Topic.forRows(
                        statement.name().value(),
                        settings.kafkaProperties(),
                        statement.name().position(),
                        settings);
        this.tables = tables;
        this.shared = statement.form() == TopicStatement.Form.DATABASE;
        this.withMeta = statement.withMeta();
        this.settings = settings;
    }

    public String name() {
        return topic.name();
    }

    /** The prefix of the uids of one table's operators. */
    public String uidOf(TableShape table, String topicUid) {
        return shared ? topicUid + "/table:" + table.name() : topicUid;
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(writerSpec().footprint(name()));
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        writerSpec().preflight();
    }

    public void write(List<Rows> all, Rejects rejects, String uid) {

        List<DataStream<OutgoingRecord>> messages = new ArrayList<>();
        for (Rows rows : all) {
            TopicTable table = targetOf(rows.table());
            messages.add(
                    table.encode(
                            rows.changes(),
                            rows.insertOnly(),
                            messages.isEmpty()
                                    ? new TopicRegistration(
                                            topic,
                                            settings.name(),
                                            tables.stream().map(TableMeta::of).toList(),
                                            TopicRegistration.Purpose.SERVED)
                                    : null,
                            rows.provenance(),
                            settings,
                            rejects,
                            uidOf(rows.table(), uid)));
        }
        Provenance only = all.size() == 1 ? all.get(0).provenance() : null;
        writerSpec(only == null ? null : only.refill())
                .write(messages.stream().reduce(DataStream::union).orElseThrow(), uid);
    }

    public Optional<SinkScanner> scannerOf(TableShape table) {
        return table.hasKey()
                ? Optional.of(new TopicScanner(targetOf(table), writerSpec()))
                : Optional.empty();
    }

    /** As {@link ChangeSink#readStamps}, for one of its tables. */
    public Set<SourceStamp> readStamps(TableShape table) {
        return TopicStamps.read(targetOf(table), writerSpec());
    }

    private boolean isKeyed() {
        return tables.stream().allMatch(TableShape::hasKey);
    }

    private TopicTable targetOf(TableShape table) {
        return new TopicTable(topic, isKeyed(), table, shared, withMeta, null);
    }

    private TopicWriterSpec writerSpec() {
        return writerSpec(null);
    }

    private TopicWriterSpec writerSpec(@Nullable String refill) {
        return new TopicWriterSpec(
                topic,
                isKeyed(),
                false,
                ResourceNames.of(settings.name(), name(), name()),
                settings.replaysIfBehind(),
                refill);
    }
}
