package io.tidemark.common.changelog.kafka.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.change.Reject;
import io.tidemark.common.changelog.kafka.MirrorMessages;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of a mirror's topic. It holds them back until their commit marker, so that no
 * checkpoint of this job cuts a transaction of the source.
 */
final class MirrorDecodeOperator extends BaseOperator<Event, Event>
        implements StateSignature.Holder {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("mirror reader", 1);

    /** Compaction removes the markers of old transactions, so the wait for one needs a bound. */
    private static final long MOST_HELD_BYTES = 96 << 20;

    private static final int OVERHEAD_BYTES = 128;
    private static final byte[] COMMIT = requireNonNull(MirrorMessages.commit().markerHeader());

    private final TopicSource source;
    private final RepairRequest reread;

    private transient UnionState state;
    private transient Map<String, MirrorMessages> tables;
    private transient List<MirrorEvent.Encoded> held;
    private transient long heldBytes;
    private transient Set<String> skipped;

    /** Sets each reading of the topic apart, since its loads must count as new ones. */
    private transient String reading;

    private transient byte @Nullable [] lastDeleted;

    /**
     * The tables whose loads have ended. Compaction may have left some of their rows only further
     * on.
     */
    private transient Set<String> loaded;

    /**
     * Where the topic ended after the last of those had been read. Null until that has been asked.
     */
    private transient @Nullable Long loadedEnd;

    /** The offset after that of the last record that is no longer held. */
    private transient long nextOffset;

    MirrorDecodeOperator(TopicSource source, RepairRequest reread) {
        this.source = source;
        this.reread = reread;
    }

    @Override
    public StateSignature signature() {
        return new StateSignature(
                        "database '" + source.format().table().name() + "'", source.jobName())
                .with(Clause.SOURCE, source.location())
                .notingReread(reread);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        signature().guard(context);
        state = new UnionState(context, FORMAT);
        tables = new TreeMap<>();
        held = new ArrayList<>();
        skipped = new HashSet<>();
        loaded = new TreeSet<>();
        boolean startsOver = reread.claim(context);
        reading = startsOver ? UUID.randomUUID().toString() : "";
        for (ByteReader in : startsOver ? List.<ByteReader>of() : state.restored()) {
            reading = in.readText();
            nextOffset = in.readLong();
            Stream.generate(in::readText).limit(in.readInt()).forEach(loaded::add);
            for (int left = in.readInt(); left > 0; left--) {
                MirrorTable table = MirrorTable.of(in.readText());
                tables.put(table.name(), new MirrorMessages(table));
            }
            while (in.hasMore()) {
                hold(
                        new MirrorEvent.Encoded(
                                in.readOptional(),
                                in.readOptional(),
                                in.readOptional(),
                                in.readText()));
            }
        }
    }

    @Override
    public void open() {
        tables.values().forEach(each -> emit(new MirrorEvent.Defined(each.table())));
        every(
                Duration.ofSeconds(1),
                () -> {
                    if (!loaded.isEmpty() && hasReadLoads()) {
                        endLoads();
                    }
                });
    }

    private boolean hasReadLoads() {
        CommittedRecords records = new CommittedRecords(source.topic());
        long end = loadedEnd != null ? loadedEnd : records.endOffsets().getOrDefault(0, 0L);
        loadedEnd = end;
        return nextOffset >= end || !records.hasAnyFrom(Map.of(0, nextOffset), record -> true);
    }

    private void endLoads() {
        loaded.forEach(table -> emit(new MirrorEvent.Loaded(table)));
        loaded.clear();
    }

    @Override
    protected void process(Event event) {
        if (event instanceof MirrorEvent.Encoded record) {
            hold(record);
            // A topic of another kind has no commit markers, and would never be told from a quiet
            // one.
            if (Arrays.equals(record.marker(), COMMIT)
                    || heldBytes > MOST_HELD_BYTES
                    || tables.isEmpty()) {
                release();
            }
        }
    }

    private void hold(MirrorEvent.Encoded record) {
        held.add(record);
        heldBytes +=
                OVERHEAD_BYTES
                        + ArrayUtils.getLength(record.key())
                        + ArrayUtils.getLength(record.value());
    }

    private void release() {
        for (MirrorEvent.Encoded record : held) {
            try {
                if (record.marker() == null) {
                    readRow(record);
                } else {
                    readMarker(MirrorMessages.readMarker(record.marker()));
                }
            } catch (MalformedException e) {
                reject(
                        new Reject(
                                Reject.Reason.MALFORMED,
                                source.format().table().name(),
                                null,
                                record.position(),
                                e.detail(),
                                new String(
                                        requireNonNullElse(record.value(), new byte[0]), UTF_8)));
            }
        }
        if (!held.isEmpty()) {
            nextOffset = held.get(held.size() - 1).offset() + 1;
        }
        held.clear();
        heldBytes = 0;
    }

    private void readMarker(JsonNode marker) {
        String type = marker.path("type").asText();
        String name = marker.path("table").asText();
        MirrorMessages known = tables.get(name);
        if (type.equals("meta")) {
            define(marker, known);
        } else if (known != null && type.equals(MirrorMessages.LOADED)) {
            loaded.add(name);
            loadedEnd = null;
        } else if (known != null && type.equals(MirrorMessages.EXCLUDED)) {
            tables.remove(name);
            loaded.remove(name);
            emit(new MirrorEvent.Excluded(known.table()));
        }
    }

    private void define(JsonNode meta, @Nullable MirrorMessages known) {
        if (!MirrorTable.isIn(meta)) {
            throw notAMirror();
        }
        MirrorTable written = MirrorTable.of(meta);
        MirrorTable table = written.withLoad(written.load().inReading(reading));
        if (known == null || !table.isSameLoadAs(known.table())) {
            loaded.remove(table.name());
        }
        if (table.revision() == 0 || (known != null && table.isSameLoadAs(known.table()))) {
            tables.put(table.name(), new MirrorMessages(table));
            emit(new MirrorEvent.Defined(table));
        } else {
            tables.remove(table.name());
            skip(table.name());
        }
    }

    private NonRecoverableException notAMirror() {
        return new NonRecoverableException(
                "%s: topic '%s' does not hold a whole database. Write it by CREATE TOPIC %2$s WITH META AS DATABASE, from a database with 'connector' = 'capture'; or copy each table by CREATE TABLE ... AS SELECT."
                        .formatted(source.topic().declaredAt(), source.topic().name()));
    }

    private void readRow(MirrorEvent.Encoded record) throws MalformedException {
        String name = MirrorMessages.tableIn(record.key());
        MirrorMessages table = tables.get(name);
        if (table == null) {
            skip(name);
        } else if (record.value() != null || !Arrays.equals(record.key(), lastDeleted)) {
            MirrorEvent.Row row = table.read(requireNonNull(record.key()), record.value());
            lastDeleted = row.operation().removes() ? record.key() : null;
            emit(row);
        }
    }

    /** A part of a table would look like the whole, and have the copy's other rows deleted. */
    private void skip(String table) {
        if (skipped.add(table)) {
            JobWarnings.raise(
                    getRuntimeContext().getJobInfo().getJobId(),
                    "%s: table '%s' is left out, since topic '%s' lacks the meta message that it starts with. Give the topic's writer WITH META, or start that job with --resnapshot for its database."
                            .formatted(source.topic().declaredAt(), table, source.topic().name()));
        }
    }

    @Override
    public void finish() {
        release();
        endLoads();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.store(
                out -> {
                    out.writeText(reading).writeLong(nextOffset).writeLong(loaded.size());
                    loaded.forEach(out::writeText);
                    out.writeLong(tables.size());
                    tables.values().forEach(each -> out.writeText(each.table().toText()));
                    held.forEach(
                            record ->
                                    out.writeOptional(record.key())
                                            .writeOptional(record.value())
                                            .writeOptional(record.marker())
                                            .writeText(record.position()));
                });
    }
}
