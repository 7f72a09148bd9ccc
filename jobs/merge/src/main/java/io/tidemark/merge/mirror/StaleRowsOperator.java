package io.tidemark.merge.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.runtime.Pacer;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.state.UnionState;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StopTable;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the rows that a copy has from earlier loads, and that its source no longer has. That is
 * needed after a start without state, and after {@code --resnapshot}. All else passes through.
 *
 * <p>It touches only a table that a mirror has made from the same source, and that has kept no row
 * on purpose.
 */
final class StaleRowsOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("mirror loads", 1);
    private static final Duration POLL = Duration.ofMillis(100);

    private final MirrorTarget mirror;

    private transient UnionState state;
    private transient MapState<Bytes, byte[]> pages;
    private transient Map<String, MirrorTable> tables;
    private transient Map<String, StaleKeys> searches;
    private transient TargetSchema schema;
    private transient MirrorTarget placed;
    private transient Pacer pacer;
    private transient boolean inputEnded;
    private transient volatile boolean searching;

    StaleRowsOperator(MirrorTarget mirror) {
        this.mirror = mirror;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new UnionState(context, FORMAT);
        pages =
                context.getKeyedStateStore()
                        .getMapState(
                                new MapStateDescriptor<>(
                                        "keys",
                                        BytesSerializer.INSTANCE,
                                        BytePrimitiveArraySerializer.INSTANCE));
        tables = new TreeMap<>();
        searches = new LinkedHashMap<>();
        schema = mirror.openSchema();
        placed = mirror.in(schema);
        pacer = new Pacer(this, this::step, () -> searching);
        for (ByteReader in : state.restored()) {
            while (in.hasMore()) {
                MirrorTable table = MirrorTable.of(in.readText());
                tables.put(table.name(), table);
                if (!in.readNull()) {
                    search(table, in.readLong() == 1);
                }
            }
        }
    }

    @Override
    public void open() {
        every(
                POLL,
                () -> {
                    searching = searches.values().stream().anyMatch(StaleKeys::isUnderWay);
                    if (searches.values().stream().anyMatch(StaleKeys::isLoaded)) {
                        noteActivity();
                        pacer.resume();
                    }
                });
    }

    private void search(MirrorTable table, boolean loaded) throws Exception {
        Bytes key = new Bytes(table.name().getBytes(UTF_8));
        searches.put(
                table.name(),
                new StaleKeys(
                        placed,
                        table,
                        new Reconciler(
                                () -> {
                                    setCurrentKey(key);
                                    return pages;
                                }),
                        loaded));
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof MirrorEvent.Row row) {
            StaleKeys search = searches.get(row.table());
            if (search != null) {
                search.note(row);
            }
        } else if (event instanceof MirrorEvent.Defined defined) {
            define(defined.table());
        } else if (event instanceof MirrorEvent.Loaded loaded
                && searches.containsKey(loaded.table())) {
            requireNonNull(searches.get(loaded.table())).noteLoaded();
        } else if (event instanceof MirrorEvent.Excluded excluded) {
            tables.remove(excluded.table().name());
            endSearch(excluded.table().name());
        }
        emit(event);
    }

    private void define(MirrorTable table) throws Exception {
        MirrorTable last = tables.put(table.name(), table);
        if (!table.isSameLoadAs(last)) {
            endSearch(table.name());
            if (mayHaveStaleRows(table, last)) {
                search(table, false);
            }
        } else if (searches.containsKey(table.name())) {
            requireNonNull(searches.get(table.name())).redefine(table);
        }
    }

    private boolean mayHaveStaleRows(MirrorTable table, @Nullable MirrorTable last)
            throws SQLException {
        MergeTarget target = placed.of(table);
        if (target.strategy() == MergeStrategy.APPEND
                || target.deletes() == DeletePolicy.IGNORE
                || mirror.staleRows() == Settings.StaleRows.KEEP) {
            return false;
        }
        // The rows of the last load may still be on their way.
        Optional<String> comment =
                schema.commentOf(table.name())
                        .or(
                                () ->
                                        Optional.ofNullable(last)
                                                .map(known -> placed.of(known).comment()));
        if (comment.isEmpty() || (last == null && !hasRows(table))) {
            return false;
        }
        CopyStamp stamp = CopyStamp.in(comment.get()).orElse(null);
        boolean forced = table.load().asked() || mirror.staleRows() == Settings.StaleRows.DELETE;
        if (forced
                ? TargetLayout.isOurs(comment.get())
                : (stamp != null
                        && stamp.isOf(table.load())
                        && !stamp.keeps()
                        && !table.load().purged())) {
            return true;
        } else if (stamp == null || stamp.isOf(table.load())) {
            warn(
                    "table %s has earlier rows, and none of them is deleted, since %s."
                            .formatted(
                                    target.table(),
                                    !TargetLayout.isOurs(comment.get())
                                            ? "Tidemark has not created it"
                                            : (stamp == null
                                                            ? "another job has written them"
                                                            : "'deletes' or a dropped partition may"
                                                                    + " have kept them")
                                                    + ". To delete those that its source lacks,"
                                                    + " start with --resnapshot for it"));
        }
        return false;
    }

    /** The committer names a table that may not be read, and stops it alone. */
    private boolean hasRows(MirrorTable table) throws SQLException {
        try {
            return schema.hasRows(table.name());
        } catch (NonRecoverableException denied) {
            return false;
        }
    }

    private boolean isStopped(String table) throws SQLException {
        MergeTarget whole = placed.whole(0);
        return new StopTable(schema.session(), OwnTables.of(whole.table(), whole))
                .at(Long.MAX_VALUE)
                .containsKey(table);
    }

    private void endSearch(String table) throws Exception {
        StaleKeys search = searches.remove(table);
        if (search != null) {
            search.close();
            search.keys().clear();
        }
    }

    /** One table at a time, so that the connections do not grow with them. */
    private boolean step() throws Exception {
        for (Map.Entry<String, StaleKeys> due : searches.entrySet()) {
            StaleKeys search = due.getValue();
            if (search.isDue() && !search.hasBegun() && isStopped(due.getKey())) {
                search.postpone();
            } else if (search.isDue()) {
                boolean moved = search.step(inputEnded ? POLL.toMillis() : 0, this::emit);
                if (search.isDone()) {
                    if (search.deleted() > 0) {
                        warn(
                                "%d rows of the copy of '%s' are deleted, since its source no longer has them."
                                        .formatted(search.deleted(), due.getKey()));
                    }
                    endSearch(due.getKey());
                }
                return moved || inputEnded;
            }
        }
        return false;
    }

    private void warn(String warning) {
        JobWarnings.raise(
                getRuntimeContext().getJobInfo().getJobId(),
                mirror.template().database().declaredAt() + ": " + warning);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        searches.values().forEach(search -> search.noteCheckpoints(1));
    }

    @Override
    public void finish() throws Exception {
        inputEnded = true;
        searches.values().forEach(search -> search.noteCheckpoints(Short.MAX_VALUE));
        pacer.runToEnd();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        for (StaleKeys search : searches.values()) {
            search.keys().flush();
        }
        state.store(
                out ->
                        tables.forEach(
                                (name, table) -> {
                                    StaleKeys search = searches.get(name);
                                    out.writeText(table.toText());
                                    if (search == null) {
                                        out.writeNull();
                                    } else {
                                        out.writeLong(search.isLoaded() ? 1 : 0);
                                    }
                                }));
    }

    @Override
    public void close() throws Exception {
        if (searches != null) {
            IOUtils.closeAllQuietly(searches.values());
        }
        IOUtils.closeQuietly(schema);
        super.close();
    }
}
