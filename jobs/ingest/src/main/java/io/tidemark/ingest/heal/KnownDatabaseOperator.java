package io.tidemark.ingest.heal;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.state.UnionState;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Turns the reports of a whole database into its changelog, by a {@link KnownTable} for each table.
 */
public final class KnownDatabaseOperator extends SweepingOperator implements StateSignature.Holder {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("known tables", 1);

    private final CaptureSpec database;
    private final StateSignature signature;

    private transient UnionState state;

    /** By the names that their reports have. */
    private transient Map<String, KnownTable> tables;

    private transient Map<String, TableRef> refs;
    private transient boolean needsBoundary;

    private KnownDatabaseOperator(CaptureSpec database, StateSignature signature) {
        this.database = database;
        this.signature = signature;
    }

    public static DataStream<Event> after(
            DataStream<Report> reports,
            CaptureSpec database,
            StateSignature signature,
            String uid) {
        return new KnownDatabaseOperator(database, signature).behind(reports, uid);
    }

    @Override
    public StateSignature signature() {
        return signature;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        signature.guard(context);
        state = new UnionState(context, FORMAT);
        tables = new LinkedHashMap<>();
        refs = new HashMap<>();
        for (ByteReader in : state.restored()) {
            while (in.hasMore()) {
                String name = in.readText();
                redefine(name, TableRef.read(in), MirrorTable.of(in.readText()));
                tableOf(name).restore(in);
            }
        }
    }

    /** A restored sweep may send rows before the source has reported anything. */
    @Override
    public void open() {
        tables.values()
                .forEach(
                        table ->
                                definitionOf(table)
                                        .ifPresent(
                                                definition ->
                                                        send(new MirrorEvent.Defined(definition))));
        super.open();
    }

    @Override
    Collection<KnownTable> tables() {
        return tables.values();
    }

    /** One that is left out has only its metrics. */
    private KnownTable tableOf(String name) {
        return tables.computeIfAbsent(
                name,
                unused -> {
                    String table = name.substring(name.indexOf(Report.IN_DATABASE) + 1);
                    return newTable(
                            database.ofTable(new TableRef("", table), null),
                            CaptureMethod.LOG,
                            event ->
                                    send(
                                            event instanceof SplitEvent
                                                    ? new MirrorEvent.Loaded(table)
                                                    : event));
                });
    }

    private void send(Event event) {
        needsBoundary = true;
        emit(event);
    }

    @Override
    protected void process(Report report) throws Exception {
        noteActivity();
        if (report instanceof Report.Boundary) {
            flush();
        } else if (report instanceof Report.Defined defined) {
            define(defined);
        } else if (report instanceof Report.Excluded) {
            KnownTable table = tableOf(report.table());
            definitionOf(table).ifPresent(last -> send(new MirrorEvent.Excluded(last)));
            table.clear();
            tables.remove(report.table());
            refs.remove(report.table());
        } else {
            tableOf(report.table()).take(report);
            if (report instanceof Report.ScanEnded) {
                sweepSoon();
            }
        }
    }

    private void define(Report.Defined report) throws Exception {
        KnownTable table = tableOf(report.table());
        MirrorTable next = report.definition();
        MirrorTable last = definitionOf(table).orElse(null);
        if (next.equals(last)) {
            return;
        } else if (last != null && !next.isSameLoadAs(last)) {
            table.clear();
        } else if (last != null && table.sentOf(report.shard()) instanceof BagRows bag) {
            bag.noteOtherColumns();
        }
        redefine(report.table(), report.shard(), next);
        send(new MirrorEvent.Defined(next));
    }

    private void redefine(String name, TableRef ref, MirrorTable definition) {
        refs.put(name, ref);
        tableOf(name)
                .redefine(
                        database.ofTable(
                                ref, new TrackedTable(definition, Map.of(), 0, "", Map.of())));
    }

    private static Optional<MirrorTable> definitionOf(KnownTable table) {
        return Optional.ofNullable(table.capture().tracked()).map(TrackedTable::table);
    }

    @Override
    void swept() {
        flush();
    }

    @Override
    protected void flush() {
        if (needsBoundary) {
            needsBoundary = false;
            emit(new MirrorEvent.Boundary());
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        state.store(
                out ->
                        tables.forEach(
                                (name, table) ->
                                        definitionOf(table)
                                                .ifPresent(
                                                        definition ->
                                                                table.write(
                                                                        requireNonNull(
                                                                                        refs.get(
                                                                                                name))
                                                                                .write(
                                                                                        out
                                                                                                .writeText(
                                                                                                        name))
                                                                                .writeText(
                                                                                        definition
                                                                                                .toText())))));
    }
}
