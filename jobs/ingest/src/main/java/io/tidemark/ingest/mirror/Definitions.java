package io.tidemark.ingest.mirror;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.DroppedPartitions;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Defines the tables of a survey, and asks their database for what that takes.
 *
 * @param reread the request of the job's flags
 */
public record Definitions(
        CaptureSpec database,
        Connection connection,
        DatabaseIdentity identity,
        RepairRequest reread,
        SupplierWithException<Long, SQLException> logEnd) {
    /** The first definition of a table, or the one that follows the known one. */
    public TrackedTable next(@Nullable TrackedTable known, Survey.Found found, ColumnHints hints)
            throws SQLException {
        TableRef table = found.table().ref();
        boolean asked =
                requireNonNull(database.mirror()).rereads(table)
                        && reread.isDueAfter(known == null ? "" : known.token());
        String token = asked ? reread.token() : known == null ? "" : known.token();
        Evolution.Source source =
                new Evolution.Source() {
                    @Override
                    public Optional<String> fill(ExactColumn column) throws SQLException {
                        return database.dialect().fill(connection, table, column.column());
                    }

                    @Override
                    public long logEnd() throws SQLException {
                        return logEnd.get();
                    }
                };
        boolean purged =
                database.droppedPartitions() == DroppedPartitions.KEEP
                        && !database.dialect()
                                .partitions(connection, table)
                                .equals(Partitions.NONE);
        if (known == null) {
            return Evolution.first(
                    found,
                    new MirrorTable.Load(
                            UUID.randomUUID().toString(), 0, origins(table), asked, purged),
                    token,
                    source);
        }
        if (!asked) {
            demandStillExcluded(known, found);
        }
        MirrorTable.Load last = known.table().load();
        return Evolution.next(
                known,
                found,
                hints,
                new MirrorTable.Load(
                        last.lineage(), last.number() + 1, origins(table), asked, purged),
                token,
                source);
    }

    /** A rename must not let the values of an excluded column out. */
    private void demandStillExcluded(TrackedTable known, Survey.Found found) {
        List<String> present = SourceTable.names(found.table().all());
        known.excluded()
                .forEach(
                        (name, locator) -> {
                            for (ExactColumn column : found.columns()) {
                                if (!column.name().equals(name)
                                        && (locator.isEmpty()
                                                ? !present.contains(name)
                                                        && !known.table()
                                                                .names()
                                                                .contains(column.name())
                                                : locator.equals(column.locator()))) {
                                    throw database.refusal(
                                            "its new column '%s' may be the excluded column '%s'. Name it in 'exclude-columns' too, or start with --resnapshot for this table to copy it."
                                                    .formatted(column.name(), name));
                                }
                            }
                        });
    }

    private List<String> origins(TableRef table) {
        String within =
                database.database().product() == DatabaseProduct.MYSQL ? "" : identity.name();
        return identity.servers().stream()
                .sorted()
                .map(server -> MirrorTable.Load.origin(server, within, table.namespace()))
                .toList();
    }
}
