package io.tidemark.ingest.follow;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.state.JobPart;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.ingest.table.CaptureSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The sources of one script. All tables that follow the log of one database share one. */
public final class CaptureSources {
    private record Added(CaptureSource source, String uid, DataStream<Report> reports) {}

    private final Map<String, Added> byAddress = new HashMap<>();

    /** The reports of one table on one server. */
    public DataStream<Report> read(
            ServerCapture method,
            StreamExecutionEnvironment environment,
            String uid,
            RepairRequest reread) {
        CaptureSource.Member member = new CaptureSource.Member(uid, method, reread);
        if (!method.followsLog()) {
            return add(member, environment, uid + "/poll").reports;
        }
        Database database = method.capture().database();
        Added log = byAddress.get(database.address());
        if (log == null) {
            // By the database's name alone where that will do, since a failover may change its
            // address.
            String plain = JobPart.FOLLOWER + database.name();
            boolean taken = byAddress.values().stream().anyMatch(other -> other.uid.equals(plain));
            log = add(member, environment, taken ? JobPart.FOLLOWER + database.address() : plain);
            byAddress.put(database.address(), log);
        } else {
            log.source.members().add(member);
        }
        String former =
                uid + (database.product() == DatabaseProduct.MYSQL ? "/binlog" : "") + "/source";
        return new FormerSourceOperator(uid).chainedTo(log.reports, former, Report.TYPE);
    }

    private static Added add(
            CaptureSource.Member first, StreamExecutionEnvironment environment, String uid) {
        CaptureSource source = new CaptureSource(Math.max(1, environment.getParallelism()));
        source.members().add(first);
        return new Added(
                source,
                uid,
                environment
                        .fromSource(source, WatermarkStrategy.noWatermarks(), uid, Report.TYPE)
                        .uid(uid)
                        .setParallelism(1));
    }

    /** The tables that share a source with this one, once the script has been planned. */
    public List<CaptureSpec> sharing(ServerCapture method) {
        Added log =
                method.followsLog() ? byAddress.get(method.capture().database().address()) : null;
        return log == null
                ? List.of(method.capture())
                : log.source.members().stream().map(member -> member.method().capture()).toList();
    }
}
