package io.tidemark.common.changelog.kafka.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.changelog.kafka.MirrorMessages;
import io.tidemark.common.changelog.kafka.OutgoingRecord;
import io.tidemark.common.changelog.kafka.TableMeta;
import io.tidemark.common.changelog.kafka.admin.Topic;
import io.tidemark.common.changelog.kafka.admin.TopicRegistration;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;

/** Turns the events of a mirror into Kafka records. A row that is too large is rejected. */
final class MirrorEncodeOperator extends BaseOperator<Event, OutgoingRecord>
        implements StateSignature.Holder {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("published definitions", 1);

    private final Topic topic;
    private final String job;

    private transient UnionState state;

    /** A definition is written once. Compaction would keep a repeat, which is behind its rows. */
    private transient Map<String, MirrorMessages> tables;

    private transient int partitions;
    private transient int maxBytes;
    private transient boolean registered;

    MirrorEncodeOperator(Topic topic, String job) {
        this.topic = topic;
        this.job = job;
    }

    @Override
    public StateSignature signature() {
        return new StateSignature("the writer of '" + topic.name() + "'", job)
                .with(Clause.TOPIC, topic.name());
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        signature().guard(context);
        state = new UnionState(context, FORMAT);
        tables = new TreeMap<>();
        for (ByteReader in : state.restored()) {
            while (in.hasMore()) {
                MirrorTable table = MirrorTable.of(in.readText());
                tables.put(table.name(), new MirrorMessages(table));
            }
        }
        partitions = topic.ensure(true);
        maxBytes = Producers.maxMessageBytes(topic);
    }

    @Override
    protected void process(Event event) {
        noteActivity();
        if (event instanceof MirrorEvent.Row row) {
            send(row);
        } else if (event instanceof MirrorEvent.Defined defined) {
            define(new MirrorMessages(defined.table()));
        } else if (event instanceof MirrorEvent.Loaded loaded) {
            MirrorMessages table = requireNonNull(tables.get(loaded.table()));
            markSnapshot(table, false);
            emit(table.marker(MirrorMessages.LOADED));
        } else if (event instanceof MirrorEvent.Excluded excluded) {
            tables.remove(excluded.table().name());
            emit(new MirrorMessages(excluded.table()).marker(MirrorMessages.EXCLUDED));
        } else if (event instanceof MirrorEvent.Boundary) {
            emit(MirrorMessages.commit());
        }
    }

    private void define(MirrorMessages now) {
        MirrorMessages known = tables.put(now.table().name(), now);
        if (known == null || !known.table().equals(now.table())) {
            registered = false;
            emit(now.meta());
            if (now.table().revision() == 0) {
                markSnapshot(now, true);
            }
        }
    }

    private void markSnapshot(MirrorMessages table, boolean started) {
        for (int partition = 0; partition < partitions; partition++) {
            emit(table.snapshot(partition, started));
        }
    }

    private void send(MirrorEvent.Row row) {
        MirrorMessages table = requireNonNull(tables.get(row.table()));
        OutgoingRecord message = table.write(row);
        byte[] value = requireNonNull(message.value());
        int bytes = requireNonNull(message.key()).length + value.length;
        boolean removes = row.operation().removes();
        if (bytes > maxBytes) {
            if (!removes) {
                reject(
                        new Reject(
                                Reject.Reason.REFUSED,
                                row.table(),
                                null,
                                null,
                                MessageEncodeOperator.tooLarge(bytes, maxBytes, topic),
                                new String(value, UTF_8)));
            }
            // Or the topic would keep the row's old values.
            message =
                    table.write(
                            MirrorEvent.Row.removal(
                                    table.table(),
                                    removes ? row.operation() : MirrorEvent.Operation.DELETE,
                                    table.table().keyPlaces().stream()
                                            .map(place -> requireNonNull(row.cells().get(place)))
                                            .toList()));
        }
        emit(message);
        if (removes || bytes > maxBytes) {
            emit(new OutgoingRecord(message.partition(), message.key(), null, null));
        }
    }

    @Override
    protected void flush() {
        if (!registered && !tables.isEmpty()) {
            registered = true;
            new TopicRegistration(
                            topic,
                            job,
                            tables.values().stream()
                                    .map(each -> TableMeta.of(TableShape.of(each.table())))
                                    .toList(),
                            TopicRegistration.Purpose.SERVED)
                    .publish(
                            warning ->
                                    JobWarnings.raise(
                                            getRuntimeContext().getJobInfo().getJobId(), warning));
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(out -> tables.values().forEach(each -> out.writeText(each.table().toText())));
    }
}
