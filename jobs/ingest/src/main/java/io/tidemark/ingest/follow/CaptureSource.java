package io.tidemark.ingest.follow;

import io.tidemark.common.connector.ResettableSource;
import io.tidemark.common.runtime.JobWarnings;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.ingest.table.StartupMode;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The source of one polled table, or of all tables that follow one log. It has one split and one
 * reader.
 */
public final class CaptureSource implements Source<Report, CaptureState, Boolean> {
    private static final long serialVersionUID = 1L;

    /** One declared table on this server. */
    record Member(String uid, ServerCapture method, RepairRequest reread) implements Serializable {}

    /** Grows while the script is planned. */
    private final List<Member> members = new ArrayList<>();

    private final int scanThreads;

    CaptureSource(int scanThreads) {
        this.scanThreads = scanThreads;
    }

    List<Member> members() {
        return members;
    }

    @Override
    public Boundedness getBoundedness() {
        return members.get(0).method.capture().startup() == StartupMode.SNAPSHOT
                ? Boundedness.BOUNDED
                : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Report, CaptureState> createReader(SourceReaderContext context) {
        String job = context.metricGroup().getAllVariables().get("<job_id>");
        JobID id = job == null ? new JobID() : JobID.fromHexString(job);
        return new CaptureReader(
                members,
                scanThreads,
                new FollowerProgress(context.metricGroup()),
                warning -> JobWarnings.raise(id, warning));
    }

    @Override
    public SimpleVersionedSerializer<CaptureState> getSplitSerializer() {
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return CaptureState.FORMAT.version();
            }

            @Override
            public byte[] serialize(CaptureState state) {
                return state.toBytes();
            }

            @Override
            public CaptureState deserialize(int version, byte[] bytes) {
                ResettableSource.Stored stored = ResettableSource.Stored.of(version, bytes);
                Member only = members.get(0);
                return stored.version() == 1
                        ? only.method.migrate(only.uid, stored.token(), stored.bytes())
                        : CaptureState.of(bytes);
            }
        };
    }

    @Override
    public SplitEnumerator<CaptureState, Boolean> createEnumerator(
            SplitEnumeratorContext<CaptureState> context) {
        return new NoEnumerator();
    }

    @Override
    public SplitEnumerator<CaptureState, Boolean> restoreEnumerator(
            SplitEnumeratorContext<CaptureState> context, Boolean nothing) {
        return new NoEnumerator();
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new NoEnumerator();
    }

    /** The reader makes its own split, so there is nothing to hand out or to store. */
    private static final class NoEnumerator
            implements SplitEnumerator<CaptureState, Boolean>, SimpleVersionedSerializer<Boolean> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<CaptureState> splits, int subtask) {}

        @Override
        public void addReader(int subtask) {}

        @Override
        public Boolean snapshotState(long checkpointId) {
            return true;
        }

        @Override
        public void close() {}

        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(Boolean nothing) {
            return new byte[0];
        }

        @Override
        public Boolean deserialize(int version, byte[] stored) {
            return true;
        }
    }
}
