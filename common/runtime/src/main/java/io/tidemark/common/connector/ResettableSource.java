package io.tidemark.common.connector;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.state.RepairRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Makes any source forget its saved positions once, when the user passes a flag such as {@code
 * --resnapshot}.
 *
 * <p>While a job runs with the flag, positions are stored with the request's token. A restore drops
 * those with another token or none, so a restart with the same arguments does not read everything
 * again. Without a flag, positions are stored exactly as the wrapped source writes them.
 */
public final class ResettableSource<T, S extends SourceSplit, C> implements Source<T, S, C> {
    /**
     * The serializer version of a position that is stored as the token, the source's own version
     * and its bytes.
     */
    private static final int WITH_TOKEN = -1;

    private static final StoredFormat FORMAT = new StoredFormat("position with a token", 1);

    /**
     * A stored position: the token of the flags or none, the source's own version, and its bytes.
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Stored(String token, int version, byte[] bytes) {
        public static Stored of(int version, byte[] stored) {
            if (version != WITH_TOKEN) {
                return new Stored("", version, stored);
            }
            ByteReader in = FORMAT.reader(stored);
            return new Stored(in.readText(), in.readInt(), in.readBlock());
        }

        /** From an element of a reader's state, which starts with its version and its length. */
        public static Stored of(byte[] element) {
            return of(
                    ByteBuffer.wrap(element).getInt(),
                    Arrays.copyOfRange(element, 2 * Integer.BYTES, element.length));
        }
    }

    private final Source<T, S, C> source;
    private final RepairRequest repair;

    /**
     * The restored positions to drop. A serializer must return what it reads, so it lists them
     * here.
     */
    private final IdentityHashMap<Object, Boolean> outdated = new IdentityHashMap<>();

    public ResettableSource(Source<T, S, C> source, RepairRequest repair) {
        this.source = source;
        this.repair = repair;
    }

    private synchronized void noteOutdated(Object position) {
        outdated.put(position, true);
    }

    private synchronized boolean takeOutdated(Object position) {
        return outdated.remove(position) != null;
    }

    @Override
    public Boundedness getBoundedness() {
        return source.getBoundedness();
    }

    @Override
    public SplitEnumerator<S, C> createEnumerator(SplitEnumeratorContext<S> context)
            throws Exception {
        return source.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<S, C> restoreEnumerator(SplitEnumeratorContext<S> context, C checkpoint)
            throws Exception {
        return takeOutdated(checkpoint)
                ? source.createEnumerator(context)
                : source.restoreEnumerator(context, checkpoint);
    }

    @Override
    public SourceReader<T, S> createReader(SourceReaderContext context) throws Exception {
        SourceReader<T, S> reader = source.createReader(context);
        if (!repair.isAsked()) {
            return reader;
        }
        return new ForwardingSourceReader<>(reader) {
            @Override
            public void addSplits(List<S> splits) {
                List<S> current = splits.stream().filter(split -> !takeOutdated(split)).toList();
                if (!current.isEmpty()) {
                    super.addSplits(current);
                }
            }
        };
    }

    @Override
    public SimpleVersionedSerializer<S> getSplitSerializer() {
        return new WithToken<>(source.getSplitSerializer());
    }

    @Override
    public SimpleVersionedSerializer<C> getEnumeratorCheckpointSerializer() {
        return new WithToken<>(source.getEnumeratorCheckpointSerializer());
    }

    private final class WithToken<P> implements SimpleVersionedSerializer<P> {
        private final SimpleVersionedSerializer<P> own;

        WithToken(SimpleVersionedSerializer<P> own) {
            this.own = own;
        }

        @Override
        public int getVersion() {
            return repair.isAsked() ? WITH_TOKEN : own.getVersion();
        }

        @Override
        public byte[] serialize(P position) throws IOException {
            byte[] bytes = own.serialize(position);
            return repair.isAsked()
                    ? FORMAT.writer()
                            .writeText(repair.token())
                            .writeLong(own.getVersion())
                            .writeBlock(bytes)
                            .toArray()
                    : bytes;
        }

        @Override
        public P deserialize(int version, byte[] stored) throws IOException {
            Stored parts = Stored.of(version, stored);
            P position = own.deserialize(parts.version, parts.bytes);
            if (repair.isDueAfter(parts.token)) {
                noteOutdated(position);
            }
            return position;
        }
    }
}
