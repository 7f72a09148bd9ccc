package io.tidemark.ingest.table;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.jdbc.Database;
import io.tidemark.ingest.scan.TextRow;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Captures of a table with an id and a value, in a database that is never connected to. */
public final class Captures {
    private Captures() {}

    public static CaptureSpec of(String table, StartupMode startup, CaptureDialect dialect) {
        return new CaptureSpec(
                new Database(
                        "jdbc:postgresql://localhost/shop",
                        null,
                        null,
                        new Position("job.sql", 1, 1)),
                dialect,
                new TableChoice("public\\." + table, true),
                new TableShape(
                        table,
                        RowType.of(
                                new LogicalType[] {new IntType(), new IntType()},
                                new String[] {"id", "v"}),
                        List.of(0)),
                ColumnUse.ALL,
                UnreadableValues.REJECT,
                startup,
                null,
                table,
                "job",
                null,
                DroppedPartitions.KEEP,
                null,
                null);
    }

    /** As a query finds them. A row without a value is gone. */
    public static TextRow row(int id, @Nullable Object value) {
        return new TextRow(
                value == null, Arrays.asList("" + id, value == null ? null : value.toString()), 0);
    }
}
