package io.tidemark.ingest.shard;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Joins the changes of several servers. Their one snapshot ends when that of each has ended. */
public final class ServerUnionOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final int servers;

    /** Not stored, since each source says after every start that its snapshot has ended. */
    private transient Set<Integer> ended;

    private ServerUnionOperator(int servers) {
        this.servers = servers;
    }

    public static DataStream<Event> join(List<DataStream<Event>> servers, String uid) {
        DataStream<Event> all =
                IntStream.range(0, servers.size())
                        .<DataStream<Event>>mapToObj(
                                server ->
                                        new Numbering(server)
                                                .chainedTo(
                                                        servers.get(server),
                                                        uid + "/server-" + server,
                                                        EventSerializer.TYPE))
                        .reduce(DataStream::union)
                        .orElseThrow();
        return new ServerUnionOperator(servers.size())
                .after(all, uid + "/servers", EventSerializer.TYPE)
                .setParallelism(1);
    }

    @Initializer
    @Override
    public void open() {
        ended = new HashSet<>();
    }

    @Override
    protected void process(Event event) {
        if (!(event instanceof SplitEvent signal)) {
            emit(event);
        } else if (signal.kind() == SplitEvent.Kind.SNAPSHOT_STARTED) {
            emit(SplitEvent.snapshot(0, true));
        } else if (ended.add(signal.split()) && ended.size() == servers) {
            emit(SplitEvent.snapshot(0, false));
        }
    }

    /** Puts the server's number into each split event, in place of the split. */
    private static final class Numbering extends BaseOperator<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final int server;

        Numbering(int server) {
            this.server = server;
        }

        @Override
        protected void process(Event event) {
            emit(event instanceof SplitEvent signal ? SplitEvent.of(signal.kind(), server) : event);
        }
    }
}
