package io.tidemark.ingest.follow;

import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.TableRef;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * What a source tells the operator of one of its tables. Reports come in the order of their
 * reading.
 */
public sealed interface Report {
    TypeInformation<Report> TYPE = new NetworkTypeInfo<>(Report.class, new ReportSerializer());

    /** Stands between the uid of a whole database and the name of one of its tables. */
    String IN_DATABASE = "\0";

    /** The uid of the declared table. */
    String table();

    /** What has found some rows. */
    enum Via {
        /** Each is a change. */
        LOG,
        /** Each may have changed. */
        POLL,
        /** Each may also be older than what the follower has reported since the scan began. */
        SCAN
    }

    record Rows(String table, TableRef shard, Via via, List<Sighting> rows) implements Report {}

    /** Comes after each start too. */
    record Snapshot(String table, boolean ended) implements Report {}

    /**
     * Comes whenever it has changed.
     *
     * @param stoppedBy why nothing is read of the table; empty while it is
     */
    record Status(String table, DatabaseIdentity identity, String stoppedBy) implements Report {}

    /** Every row that exists from now until the scan's end will be reported by then. */
    record ScanStarted(
            String table,
            TableRef shard,
            ScanKind kind,
            String cause,
            long estimatedRows,
            Partitions partitions)
            implements Report {}

    /**
     * All rows have been reported.
     *
     * @param keyColumns a select list that gives the key's columns from their texts, as parameters
     */
    record ScanEnded(String table, TableRef shard, Partitions partitions, String keyColumns)
            implements Report {}

    /** Comes ahead of the rows of one table of a whole database. */
    record Defined(String table, TableRef shard, MirrorTable definition) implements Report {}

    /** The script no longer chooses such a table. */
    record Excluded(String table) implements Report {}

    /** Ends some whole transactions of a whole database. */
    record Boundary(String table) implements Report {}

    /** Its scan, if one runs, will never end. */
    record ShardGone(String table, TableRef shard) implements Report {}

    /**
     * Asks for the splits of the table's {@link FormerSourceOperator former source}. It never
     * crosses the network.
     */
    record Handover(String table, Consumer<List<byte[]>> heir) implements Report {}
}
