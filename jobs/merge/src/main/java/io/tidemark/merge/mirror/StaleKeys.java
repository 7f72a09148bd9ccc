package io.tidemark.merge.mirror;

import io.tidemark.common.change.MirrorEvent;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.reconcile.BackgroundScan;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.verify.RowTexts;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one copy that its table's new load has not brought. It notes each key that
 * passes. Once the load has ended, it reads the copy's keys, and gives a delete for each other one.
 */
final class StaleKeys implements AutoCloseable {
    private static final long RETRY_MS = 5_000;
    private static final int CHECKPOINTS = 3;

    private final MirrorTarget mirror;
    private final Reconciler keys;

    private MirrorTable table;
    private RowTexts texts;
    private boolean loaded;
    private boolean postponed;

    /** The older loads' rows are all in the copy once so many more checkpoints have completed. */
    private int awaitedCheckpoints = CHECKPOINTS;

    private @Nullable BackgroundScan<List<@Nullable String>, Boolean> scan;
    private long retryMs;
    private long deleted;
    private boolean done;

    StaleKeys(MirrorTarget mirror, MirrorTable table, Reconciler keys, boolean loaded) {
        this.mirror = mirror;
        this.keys = keys;
        this.loaded = loaded;
        this.table = table;
        this.texts = RowTexts.exact(keyOf(table));
    }

    void redefine(MirrorTable next) {
        table = next;
        texts = RowTexts.exact(keyOf(next));
    }

    private MergeTarget keyOf(MirrorTable of) {
        return mirror.of(of.withColumns(of.keyPlaces().stream().map(of.columns()::get).toList()));
    }

    private Bytes bytesOf(List<@Nullable String> key) {
        ByteWriter out = new ByteWriter();
        texts.spell(key).forEach(part -> out.writeText(String.valueOf(part)));
        return new Bytes(out.toArray());
    }

    /** A key whose delete has passed needs no second one. */
    void note(MirrorEvent.Row row) throws Exception {
        List<@Nullable String> key = new ArrayList<>();
        table.keyPlaces().forEach(place -> key.add(row.cells().get(place)));
        keys.noteBlindly(bytesOf(key), 0L);
    }

    void noteLoaded() {
        loaded = true;
    }

    boolean isLoaded() {
        return loaded;
    }

    void noteCheckpoints(int count) {
        awaitedCheckpoints -= count;
    }

    boolean isDue() {
        return loaded && awaitedCheckpoints <= 0 && System.currentTimeMillis() >= retryMs;
    }

    boolean hasBegun() {
        return scan != null;
    }

    /** Whether it waits only for its turn, and not for its rows or for a table that has stopped. */
    boolean isUnderWay() {
        return loaded && !postponed;
    }

    /** For a table that is stopped, whose older rows may still be in the stage. */
    void postpone() {
        postponed = true;
        awaitedCheckpoints = CHECKPOINTS;
    }

    boolean isDone() {
        return done;
    }

    long deleted() {
        return deleted;
    }

    /** Looks at one row of the copy. False if none has come within the time. */
    boolean step(long waitMs, Consumer<MirrorEvent.Row> out) throws Exception {
        if (scan == null) {
            MergeTarget key = keyOf(table);
            scan = new BackgroundScan<>(rows -> read(key, rows), row -> row.toString().length());
        }
        List<@Nullable String> key = scan.poll(waitMs);
        if (key != null) {
            if (!key.contains(null) && !keys.hasRow(bytesOf(key))) {
                out.accept(
                        MirrorEvent.Row.removal(
                                table, MirrorEvent.Operation.DELETE, texts.spell(key)));
                deleted++;
            }
            return true;
        } else if (scan.hasEnded()) {
            done = scan.outcome();
            retryMs = System.currentTimeMillis() + RETRY_MS;
            scan = null;
            return true;
        }
        return false;
    }

    /** False if the copy has yet to get the key's columns. */
    private static boolean read(MergeTarget key, Consumer<List<@Nullable String>> rows)
            throws SQLException, IOException {
        TargetContents contents;
        try {
            contents = TargetDialects.of(key).contents();
        } catch (NonRecoverableException notYet) {
            return false;
        }
        contents.forEach(rows::accept);
        return true;
    }

    Reconciler keys() {
        return keys;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(scan);
    }
}
