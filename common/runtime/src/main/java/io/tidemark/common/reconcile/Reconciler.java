package io.tidemark.common.reconcile;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.pages.PageTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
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
    private static final int KEYS_PER_SWEEP = 1_024;
    private static final int CACHED_BRANCHES = 256;
    private static final XXHash64 HASH = XXHashFactory.fastestJavaInstance().hash64();

    /**
     * @param pass the last one in which the key was met
     * @param gone whether it was met as a delete
     */
    private record Entry(long digest, long pass, boolean gone) {
        static Entry of(byte[] stored) {
            ByteReader in = new ByteReader(stored);
            return new Entry(in.readLong(), in.readLong(), in.readLong() == 1);
        }

        byte[] toBytes() {
            return new ByteWriter()
                    .writeLong(digest)
                    .writeLong(pass)
                    .writeLong(gone ? 1 : 0)
                    .toArray();
        }
    }

    private final SupplierWithException<MapState<Bytes, byte[]>, Exception> state;
    private PageTree pages;
    private DigestJournal journal;

    /** What {@link #flush} last stored beside those two. */
    private byte @Nullable [] header;

    private long pass;
    private boolean passing;
    private long rows;

    /** The rows that this pass has met, and the deletes that wait for a sweep. */
    private long met;

    private long tombstones;

    /** The last pass that has ended, and the page that its sweep has come to. */
    private long endedPass;

    private byte @Nullable [] sweepFrom;

    /** Takes a map of its own, under the key that the supplier makes the current one. */
    public Reconciler(SupplierWithException<MapState<Bytes, byte[]>, Exception> state)
            throws Exception {
        this.state = state;
        this.pages = new PageTree(state, CACHED_BRANCHES);
        this.journal = new DigestJournal(state);
        byte[] stored = state.get().get(Bytes.EMPTY);
        if (stored != null) {
            ByteReader in = FORMAT.reader(stored);
            pass = in.readLong();
            passing = in.readLong() == 1;
            rows = in.readLong();
            met = in.readLong();
            tombstones = in.readLong();
            endedPass = in.readLong();
            sweepFrom = in.readOptional();
            journal.restore(in);
        }
    }

    /** Digests are stored, so the recipe must never change. */
    public static long digest(byte[] content) {
        return HASH.hash(content, 0, content.length, 0);
    }

    /** Starts a pass, in place of one that has not ended. A sweep goes on beside it. */
    public void begin() throws Exception {
        catchUp();
        pass++;
        passing = true;
        met = 0;
    }

    /** Notes the row that a key has now. */
    public Verdict note(Bytes key, long digest) throws Exception {
        Entry known = entryAt(key);
        if (known != null && !known.gone() && known.digest() == digest && known.pass() == pass) {
            return Verdict.SAME;
        }
        count(known, -1);
        Entry now = new Entry(digest, pass, false);
        count(now, 1);
        pages.put(key.array(), now.toBytes());
        if (known == null || known.gone()) {
            return Verdict.NEW;
        }
        return known.digest() == digest ? Verdict.SAME : Verdict.CHANGED;
    }

    /** Notes that a key has no row now, and says whether it had one. */
    public boolean noteGone(Bytes key) throws Exception {
        Entry known = entryAt(key);
        count(known, -1);
        if (passing) {
            // The pass may have read the row just before.
            pages.put(key.array(), new Entry(0, pass, true).toBytes());
            tombstones++;
        } else {
            pages.remove(key.array());
        }
        return known != null && !known.gone();
    }

    /**
     * As {@link #note}, or for a null digest {@link #noteGone}, but far cheaper for keys in no
     * order.
     */
    public void noteBlindly(Bytes key, @Nullable Long digest) throws Exception {
        journal.add(key, digest);
        if (journal.isFull()) {
            catchUp();
        }
    }

    private void catchUp() throws Exception {
        if (journal.isEmpty()) {
            return;
        }
        for (DigestJournal.Entry entry : journal.take()) {
            Long digest = entry.digest();
            if (digest == null) {
                noteGone(entry.key());
            } else {
                note(entry.key(), digest);
            }
        }
    }

    private @Nullable Entry entryAt(Bytes key) throws Exception {
        catchUp();
        byte[] stored = pages.get(key.array());
        return stored == null ? null : Entry.of(stored);
    }

    public boolean hasRow(Bytes key) throws Exception {
        Entry known = entryAt(key);
        return known != null && !known.gone();
    }

    /** Whether a row or a delete of this key has been noted since the pass began. */
    public boolean hasMet(Bytes key) throws Exception {
        Entry known = entryAt(key);
        return known != null && known.pass() == pass;
    }

    /** Ends a pass that has met every row, and starts its sweep. */
    public void end() throws Exception {
        catchUp();
        passing = false;
        endedPass = pass;
        sweepFrom = met < rows || tombstones > 0 ? new byte[0] : null;
    }

    public boolean isSweeping() {
        return sweepFrom != null;
    }

    /** Forgets and returns the next keys that the pass did not meet: at most 2,048, or none yet. */
    public List<Bytes> sweep() throws Exception {
        catchUp();
        Map<Bytes, Entry> seen = new LinkedHashMap<>();
        while (sweepFrom != null && seen.size() < KEYS_PER_SWEEP) {
            sweepFrom =
                    pages.visitFrom(
                            sweepFrom, (key, entry) -> seen.put(new Bytes(key), Entry.of(entry)));
        }
        List<Bytes> unmet = new ArrayList<>();
        for (Map.Entry<Bytes, Entry> known : seen.entrySet()) {
            Entry entry = known.getValue();
            if (entry.pass() < endedPass + (entry.gone() ? 1 : 0)) {
                pages.remove(known.getKey().array());
                count(entry, -1);
                if (!entry.gone()) {
                    unmet.add(known.getKey());
                }
            }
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
    public long rows() throws Exception {
        catchUp();
        return rows;
    }

    /** Forgets everything. */
    public void clear() throws Exception {
        state.get().clear();
        pages = new PageTree(state, CACHED_BRANCHES);
        journal = new DigestJournal(state);
        header = null;
        passing = false;
        sweepFrom = null;
        rows = 0;
        met = 0;
        tombstones = 0;
    }

    /** Must come before each checkpoint. */
    public void flush() throws Exception {
        pages.flush();
        ByteWriter out =
                FORMAT.writer()
                        .writeLong(pass)
                        .writeLong(passing ? 1 : 0)
                        .writeLong(rows)
                        .writeLong(met)
                        .writeLong(tombstones)
                        .writeLong(endedPass)
                        .writeOptional(sweepFrom);
        journal.save(out);
        // Any write would give RocksDB a file to flush at each checkpoint of an idle job.
        if (!Arrays.equals(out.toArray(), header)) {
            header = out.toArray();
            state.get().put(Bytes.EMPTY, header);
        }
    }
}
