package io.tidemark.ingest.postgres;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.postgres.Database;
import io.tidemark.common.postgres.TableName;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * A PostgreSQL table, read as a snapshot and then from the write-ahead log.
 *
 * @param slot the name of its replication slot and of its publication
 */
public record WalCapture(Database database, TableName table, TableShape shape, String slot)
        implements ChangeSource, Serializable {
    @Override
    public DataStream<Event> read(StreamExecutionEnvironment environment, String uid) {
        return ChangeSource.add(source(), environment, uid);
    }

    public Source<Event, ?, ?> source() {
        return new WalSource(this);
    }

    @Override
    public Lanes lanes() {
        return Lanes.ONE_LOG;
    }

    @Override
    public String location() {
        return "table " + table;
    }

    @Override
    public boolean matchedByKey() {
        return true;
    }

    @Override
    public void preflight(Consumer<String> warnings) {
        database.preflight(connection -> new CaptureChecks(this, connection).run());
        // Flink CDC's snapshot reads a timestamp through java.sql.Timestamp, in the JVM's zone.
        ZoneId zone = ZoneId.systemDefault();
        if (!zone.getRules().getTransitionRules().isEmpty()
                && shape.rowType().getChildren().stream()
                        .anyMatch(type -> type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE))) {
            warnings.accept(
                    database.declaredAt()
                            + ": the snapshot shifts a TIMESTAMP that lies in an hour which"
                            + " daylight saving skips in "
                            + zone
                            + ". Run this job's JVMs with -Duser.timezone=UTC.");
        }
    }
}
