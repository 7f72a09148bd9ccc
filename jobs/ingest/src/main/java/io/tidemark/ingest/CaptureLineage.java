package io.tidemark.ingest;

import io.tidemark.common.connector.SourceLineage;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.DroppedPartitions;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Which table of which databases a declared table reads. */
record CaptureLineage(List<CaptureSpec> servers) implements SourceLineage {
    @Override
    public Optional<Identity> identify() throws SQLException {
        Set<String> places = new TreeSet<>();
        List<Set<String>> ids = new ArrayList<>();
        CaptureSpec first = servers.get(0);
        boolean purged = first.tables().isPattern();
        for (CaptureSpec capture : servers) {
            try (Connection connection = capture.connect()) {
                CaptureDialect dialect = capture.dialect();

                DatabaseIdentity database = dialect.identity(connection, capture.tables());
                ids.add(database.servers());
                places.add(database.name() + " " + new TableChecks(capture, connection).regex());
                if (!purged && capture.droppedPartitions() == DroppedPartitions.KEEP) {
                    for (TableRef table : dialect.tables(connection, capture.tables())) {
                        purged |= !dialect.partitions(connection, table).equals(Partitions.NONE);
                    }
                }
            }
        }
        String keptBy =
                "a dropped %s of table '%s'"
                        .formatted(
                                first.tables().isPattern() ? "shard" : "partition",
                                first.shape().name());
        return Optional.of(
                new Identity(
                        first.tables().text(),
                        String.join("\n", places),
                        ids,
                        purged ? keptBy : null));
    }

    @Override
    public boolean hasAllRows() throws SQLException {
        for (CaptureSpec capture : servers) {
            try (Connection connection = capture.connect()) {
                for (TableRef table : capture.dialect().tables(connection, capture.tables())) {
                    if (capture.dialect().hidesRows(connection, table)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}
