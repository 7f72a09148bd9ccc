package io.tidemark.common.reconcile;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.reconcile.DigestPages.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Compares a reading of a table with what was sent before, of which it keeps a digest for each key.
 *
 * <p>A <i>pass</i> meets every row that the table has. Then a <i>sweep</i> finds the keys that it
 * did not meet, a few pages at a time. Changes may come in between, and so may checkpoints and
 * crashes.
 *
 * <p>Say keys 1, 2 and 3 were sent. A pass meets 1 with the same digest, and 2 with another. So 2
 * is {@link Verdict#CHANGED}, and the sweep gives 3.
 */
public final class Reconciler {
    /** How a row compares with what was known of its key. */
    public enum Verdict {
        NEW,
        CHANGED,
        SAME
    }

    private static final StoredFormat FORMAT = new StoredFormat("reconciler", 1);
    private static final int PAGES_PER_SWEEP = 32;

    private final SupplierWithException<MapState<Bytes, byte[]>, Exception> state;
    private DigestPages pages;
    private long pass;
    private boolean passing;
    private long rows;

    /** The rows that this pass has met, and the deletes that wait for a sweep. */
    private long met;

    private long tombstones;

    /** The last pass that has ended, and the page that its sweep has come to. */
    private long endedPass;

    private @Nullable Bytes sweepFrom;

    /** Takes a map of its own, under the key that the supplier makes the current one. */
    public Reconciler(SupplierWithException<MapState<Bytes, byte[]>, Exception> state)
            throws Exception {
        this.state = state;
        this.pages = new DigestPages(state);
        byte[] stored = state.get().get(Bytes.EMPTY);
        if (stored != null) {
            ByteReader in = FORMAT.reader(stored);
            pass = in.readLong();
            passing = in.readLong() == 1;
            rows = in.readLong();
            met = in.readLong();
            tombstones = in.readLong();
            endedPass = in.readLong();
            sweepFrom = in.readNull() ? null : new Bytes(in.readBlock());
        }
    }

    /** Digests are stored, so the recipe must never change. */
    public static long digest(byte[] content) {
        UUID hash = UUID.nameUUIDFromBytes(content);
        return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
    }

    /** Starts a pass, in place of one that has not ended. A sweep goes on beside it. */
    public void begin() {
        pass++;
        passing = true;
        met = 0;
    }

    /** Notes the row that a key has now. */
    public Verdict note(Bytes key, long digest) throws Exception {
        Entry known = pages.get(key);
        if (known != null && !known.gone() && known.digest() == digest && known.pass() == pass) {
            return Verdict.SAME;
        }
        count(known, -1);
        Entry now = new Entry(key, digest, pass, false);
        count(now, 1);
        pages.put(now);
        if (known == null || known.gone()) {
            return Verdict.NEW;
        }
        return known.digest() == digest ? Verdict.SAME : Verdict.CHANGED;
    }

    /** Notes that a key has no row now, and says whether it had one. */
    public boolean noteGone(Bytes key) throws Exception {
        Entry known = pages.get(key);
        count(known, -1);
        if (passing) {
            // The pass may have read the row just before.
            pages.put(new Entry(key, 0, pass, true));
            tombstones++;
        } else {
            pages.remove(key);
        }
        return known != null && !known.gone();
    }

    public boolean hasRow(Bytes key) throws Exception {
        Entry known = pages.get(key);
        return known != null && !known.gone();
    }

    /** Whether a row or a delete of this key has been noted since the pass began. */
    public boolean hasMet(Bytes key) throws Exception {
        Entry known = pages.get(key);
        return known != null && known.pass() == pass;
    }

    /** Ends a pass that has met every row, and starts its sweep. */
    public void end() {
        passing = false;
        endedPass = pass;
        sweepFrom = met < rows || tombstones > 0 ? DigestPages.FIRST : null;
    }

    public boolean isSweeping() {
        return sweepFrom != null;
    }

    /** Forgets and returns the next keys that the pass did not meet: at most 2,048, or none yet. */
    public List<Bytes> sweep() throws Exception {
        List<Bytes> unmet = new ArrayList<>();
        for (int page = 0; page < PAGES_PER_SWEEP && sweepFrom != null; page++) {
            sweepFrom =
                    pages.removeIf(
                            sweepFrom,
                            entry -> {
                                if (entry.pass() >= endedPass + (entry.gone() ? 1 : 0)) {
                                    return false;
                                } else if (!entry.gone()) {
                                    unmet.add(entry.key());
                                }
                                count(entry, -1);
                                return true;
                            });
        }
        return unmet;
    }

    private void count(@Nullable Entry entry, int sign) {
        if (entry != null && entry.gone()) {
            tombstones += sign;
        } else if (entry != null) {
            rows += sign;
            met += entry.pass() == pass ? sign : 0;
        }
    }

    /** The number of keys that have a row. */
    public long rows() {
        return rows;
    }

    /** Forgets everything. */
    public void clear() throws Exception {
        state.get().clear();
        pages = new DigestPages(state);
        passing = false;
        sweepFrom = null;
        rows = 0;
        met = 0;
        tombstones = 0;
    }

    /** Must come before each checkpoint. */
    public void flush() throws Exception {
        pages.flush();
        state.get()
                .put(
                        Bytes.EMPTY,
                        FORMAT.writer()
                                .writeLong(pass)
                                .writeLong(passing ? 1 : 0)
                                .writeLong(rows)
                                .writeLong(met)
                                .writeLong(tombstones)
                                .writeLong(endedPass)
                                .writeOptional(sweepFrom == null ? null : sweepFrom.array())
                                .toArray());
    }
}
