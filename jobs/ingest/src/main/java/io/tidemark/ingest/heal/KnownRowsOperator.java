package io.tidemark.ingest.heal;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.UnionState;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import java.util.Collection;
import java.util.List;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Turns the reports of one declared table into changes, by a {@link KnownTable}.
 *
 * <p>The key index cannot do this: it frees old rows, and a plain copy has none.
 */
public final class KnownRowsOperator extends SweepingOperator {
    private static final long serialVersionUID = 1L;
    private static final StoredFormat FORMAT = new StoredFormat("known shards", 1);

    private final CaptureSpec capture;
    private final CaptureMethod method;
    private final RepairRequest reread;

    private transient UnionState state;
    private transient KnownTable table;

    private KnownRowsOperator(ServerCapture server, RepairRequest reread) {
        this.capture = server.capture();
        this.method = server.method();
        this.reread = reread;
    }

    public static DataStream<Event> after(
            DataStream<Report> reports, ServerCapture server, RepairRequest reread, String uid) {
        if (server.capture().startup() == StartupMode.SNAPSHOT) {
            return new BareSnapshotOperator(server.capture().shape().name())
                    .chainedTo(reports, uid + "/read", EventSerializer.TYPE);
        }
        return new KnownRowsOperator(server, reread).behind(reports, uid);
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        state = new UnionState(context, FORMAT);
        table = newTable(capture, method, this::emit);
        state.restored().forEach(table::restore);
        ReleasedKnownRows.migrate(
                this, context, capture, shard -> ((KeyedRows) table.sentOf(shard)).known());
        if (reread.claim(context)) {
            table.clear();
        }
    }

    @Override
    Collection<KnownTable> tables() {
        return List.of(table);
    }

    @Override
    protected void process(Report report) throws Exception {
        noteActivity();
        table.take(report);
        if (report instanceof Report.ScanEnded) {
            sweepSoon();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        state.store(table::write);
    }
}
