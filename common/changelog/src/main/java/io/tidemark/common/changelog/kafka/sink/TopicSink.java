package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicRegistration;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.Provenance;
import io.tidemark.common.connector.SinkScanner;
import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.mirror.NativeType;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Writes a table's changes to a topic, in one Kafka transaction for each checkpoint. */
public record TopicSink(
        Topic topic,
        TableShape table,
        Settings settings,
        TopicRegistration.Purpose purpose,
        @Nullable Provenance provenance,
        @Nullable String exactFrom,
        Map<String, NativeType> nativeTypes)
        implements ChangeSink {
    @Override
    public ChangeSink stamping(Provenance recorded) {
        return new TopicSink(topic, table, settings, purpose, recorded, exactFrom, nativeTypes);
    }

    @Override
    public ChangeSink takingExactChanges(String from) {
        return new TopicSink(topic, table, settings, purpose, provenance, from, nativeTypes);
    }

    @Override
    public ChangeSink withNativeTypes(Map<String, NativeType> types) {
        return new TopicSink(topic, table, settings, purpose, provenance, exactFrom, types);
    }

    @Override
    public Set<SourceStamp> readStamps() {
        return TopicStamps.read(target(), writerSpec());
    }

    @Override
    public boolean needsBeforeImages() {
        return true;
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(writerSpec().footprint(table.name()));
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        writerSpec().preflight();
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid) {
        writerSpec()
                .write(
                        target().encode(
                                        changes,
                                        insertOnly,
                                        new TopicRegistration(
                                                topic,
                                                settings.name(),
                                                List.of(TableMeta.of(table, nativeTypes)),
                                                purpose),
                                        provenance,
                                        settings,
                                        rejects,
                                        uid),
                        uid);
    }

    @Override
    public Optional<SinkScanner> scanner() {
        return table.hasKey()
                ? Optional.of(new TopicScanner(target(), writerSpec()))
                : Optional.empty();
    }

    private TopicTable target() {
        return new TopicTable(topic, table.hasKey(), table, false, false, exactFrom);
    }

    private TopicWriterSpec writerSpec() {
        return new TopicWriterSpec(
                topic,
                table.hasKey(),
                false,
                ResourceNames.of(settings.name(), topic.name(), table.name()),
                settings.replaysIfBehind(),
                provenance == null ? null : provenance.refill());
    }
}
