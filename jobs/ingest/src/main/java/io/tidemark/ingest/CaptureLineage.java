package io.tidemark.ingest;

import io.tidemark.common.connector.SourceLineage;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.DroppedPartitions;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Which table of which databases a declared table reads. */
record CaptureLineage(List<CaptureSpec> servers, CaptureMethod method) implements SourceLineage {
    @Override
    public Optional<Identity> identify() throws SQLException {
        Set<String> places = new TreeSet<>();
        List<Set<String>> ids = new ArrayList<>();
        CaptureSpec first = servers.get(0);
        boolean purged = first.tables().isPattern();
        for (CaptureSpec capture : servers) {
            try (Connection connection = capture.connect()) {
                CaptureDialect dialect = capture.dialect();

                if (dialect.unsupportedServer(connection).isPresent()) {
                    return Optional.empty();
                }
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
        return Optional.of(
                new Identity(
                        first.tables().text(),
                        String.join("\n", places),
                        ids,
                        keptBy(first, purged)));
    }

    private @Nullable String keptBy(CaptureSpec capture, boolean purged) {
        String name = capture.shape().name();
        if (purged) {
            return "a dropped %s of table '%s'"
                    .formatted(capture.tables().isPattern() ? "shard" : "partition", name);
        }
        boolean missesDeletes =
                method.watchesColumn()
                        && capture.startup() != StartupMode.SNAPSHOT
                        && capture.auditPauseMs(method, 0) == Long.MAX_VALUE;
        return missesDeletes
                ? "the method '%s' of table '%s', which sees no deletes".formatted(method, name)
                : null;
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
