package io.tidemark.ingest.postgres;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.postgres.Database;
import io.tidemark.common.postgres.TableName;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Source;

/**
 * A PostgreSQL table, read as a snapshot and then from the write-ahead log.
 *
 * @param slot the name of its replication slot and of its publication
 */
public record WalCapture(Database database, TableName table, TableShape shape, String slot)
        implements ChangeSource, Serializable {
    @Override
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
    }
}
