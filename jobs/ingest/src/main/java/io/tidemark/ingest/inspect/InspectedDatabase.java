package io.tidemark.ingest.inspect;

import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.ingest.cdc.mysql.BinlogCapture;
import io.tidemark.ingest.cdc.postgres.WalCapture;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.mirror.Survey;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.MirrorScope;
import io.tidemark.ingest.table.TableChoice;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a copy of a live database would hold.
 *
 * @param notes a sentence for each table and column that it would leave out
 */
public record InspectedDatabase(int tables, List<String> notes) {
    /**
     * Changes nothing. Throws {@code NonRecoverableException} if the job of this name could not
     * read the log.
     */
    public static InspectedDatabase of(Database database, String job) {
        CaptureSpec any = CapturableColumns.inspecting(database, new TableChoice(".*", true));
        String logName = ResourceNames.of(job, "", database.name());
        CaptureSpec capture =
                new CaptureSpec(
                        database,
                        any.dialect(),
                        any.tables(),
                        any.shape(),
                        any.use(),
                        any.unreadableValues(),
                        any.startup(),
                        null,
                        logName,
                        logName,
                        null,
                        any.droppedPartitions(),
                        new MirrorScope("db", Pattern.compile("(?!)"), false, Set.of()),
                        null);
        ServerCapture log =
                database.product() == DatabaseProduct.MYSQL
                        ? new BinlogCapture(capture)
                        : new WalCapture(capture);
        try (Connection connection = capture.connect()) {
            List<String> notes = new ArrayList<>();
            log.checkServer(connection, notes::add);
            Survey survey =
                    Survey.ofAll(capture, connection, some -> log.checkTables(connection, some));
            notes.addAll(survey.notes());
            return new InspectedDatabase(survey.found().size(), notes);
        } catch (SQLException e) {
            throw database.refusal(e);
        }
    }
}
