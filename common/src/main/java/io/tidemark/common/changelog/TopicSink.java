package io.tidemark.common.changelog;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.rejects.Rejects;
import io.tidemark.common.repair.Holdings;
import io.tidemark.common.runtime.Identity;
import io.tidemark.common.settings.Settings;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Writes a table's changes to a topic, in one Kafka transaction for each checkpoint. */
record TopicSink(Topic topic, TableShape table, Settings settings) implements ChangeSink {
    @Override
    public boolean needsBeforeImages() {
        return true;
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        writing().preflight();
    }

    @Override
    public void write(DataStream<Event> changes, boolean insertOnly, Rejects rejects, String uid) {
        writing().write(place().encode(changes, insertOnly, null, settings, rejects, uid), uid);
    }

    @Override
    public Optional<Holdings> holdings() {
        return table.hasKey()
                ? Optional.of(new TopicHoldings(place(), writing()))
                : Optional.empty();
    }

    private TopicTable place() {
        return new TopicTable(topic, table.hasKey(), table, false, false);
    }

    private TopicWriting writing() {
        return new TopicWriting(
                topic,
                table.hasKey(),
                Identity.of(settings.name(), topic.name(), table.name()),
                settings.replaysIfBehind());
    }
}
