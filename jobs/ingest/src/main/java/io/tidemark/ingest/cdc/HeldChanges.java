package io.tidemark.ingest.cdc;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.NetworkSerializer;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;

/**
 * Holds the changes of a transaction, and at its end gives the one for each key that tells what the
 * key is left with. They wait on disk, so a transaction of any size takes little heap.
 *
 * <p>Row a moves from key 1 to 2, and then row b from 2 to 3. Key 2 has gained a and lost b, in
 * that order, so its delete is dropped. If it had gained a and lost a, both changes would be.
 */
final class HeldChanges implements Closeable {
    /** In place of a row's hash: an insert removes no row, and a delete adds none. */
    static final long NO_ROW = 0;

    interface Receiver {
        void accept(byte[] change) throws IOException, InterruptedException;
    }

    private record Row(UUID key, long hash) {}

    /** How much more often a row was added than removed, and the last change that added it. */
    private record Balance(int count, int lastAddition) {}

    private final int changesPerPass;
    private final ScratchFile hashes = new ScratchFile();
    private final ScratchFile events = new ScratchFile();
    private int size;
    private boolean removesAny;

    /** {@code changesPerPass} is how many are balanced in the heap at a time. */
    HeldChanges(int changesPerPass) throws IOException {
        this.changesPerPass = changesPerPass;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Takes the hashes of a change's key, old row and new row, and what to send if it counts. */
    void add(UUID key, long removed, long added, byte[] toSend) throws IOException {
        hashes.out.writeLong(key.getMostSignificantBits());
        hashes.out.writeLong(key.getLeastSignificantBits());
        hashes.out.writeLong(removed);
        hashes.out.writeLong(added);
        NetworkSerializer.writeBytes(toSend, events.out);
        removesAny |= removed != NO_ROW;
        size++;
    }

    /** Sends those that count, in their order, and forgets all. */
    void release(Receiver out) throws IOException, InterruptedException {
        BitSet counting = new BitSet();
        if (removesAny) {
            int passes = size / changesPerPass + 1;
            for (int pass = 0; pass < passes; pass++) {
                markCounting(pass, passes, counting);
            }
        } else {
            counting.set(0, size);
        }
        DataInputView in = events.read();
        for (int change = 0; change < size; change++) {
            byte[] toSend = requireNonNull(NetworkSerializer.readBytes(in));
            if (counting.get(change)) {
                out.accept(toSend);
            }
        }
        hashes.clear();
        events.clear();
        size = 0;
        removesAny = false;
    }

    /** Looks at one share of the keys. */
    private void markCounting(int pass, int passes, BitSet counting) throws IOException {
        Map<Row, Balance> balances = new HashMap<>();
        Map<UUID, Integer> lastDeletes = new HashMap<>();
        DataInputView in = hashes.read();
        for (int change = 0; change < size; change++) {
            UUID key = new UUID(in.readLong(), in.readLong());
            long removed = in.readLong();
            long added = in.readLong();
            if (Math.floorMod(key.hashCode(), passes) != pass) {
                continue;
            }
            if (removed != NO_ROW) {
                balances.merge(new Row(key, removed), new Balance(-1, -1), HeldChanges::sum);
            }
            if (added != NO_ROW) {
                balances.merge(new Row(key, added), new Balance(1, change), HeldChanges::sum);
            } else {
                lastDeletes.put(key, change);
            }
        }
        balances.forEach(
                (row, balance) -> {
                    if (balance.count() > 0) {
                        counting.set(balance.lastAddition());
                        lastDeletes.remove(row.key());
                    }
                });
        balances.forEach(
                (row, balance) -> {
                    Integer delete = lastDeletes.get(row.key());
                    if (balance.count() < 0 && delete != null) {
                        counting.set(delete);
                    }
                });
    }

    private static Balance sum(Balance one, Balance other) {
        return new Balance(
                one.count() + other.count(), Math.max(one.lastAddition(), other.lastAddition()));
    }

    @Override
    public void close() throws IOException {
        hashes.file.close();
        events.file.close();
    }

    /** It has no name once it is open, so not even a crash leaves it behind. */
    private static final class ScratchFile {
        final FileChannel file =
                FileChannel.open(
                        Files.createTempFile("tidemark-transaction", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
        final DataOutputViewStreamWrapper out =
                new DataOutputViewStreamWrapper(
                        new BufferedOutputStream(Channels.newOutputStream(file)));

        ScratchFile() throws IOException {}

        DataInputView read() throws IOException {
            out.flush();
            return new DataInputViewStreamWrapper(
                    new BufferedInputStream(Channels.newInputStream(file.position(0))));
        }

        void clear() throws IOException {
            out.flush();
            file.truncate(0);
        }
    }
}
