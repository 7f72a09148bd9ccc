package io.tidemark.common.sql;

import io.tidemark.common.error.Position;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.LateRowGuard;
import io.tidemark.common.input.TableInput;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.catalog.WatermarkSpec;

/** The {@link LateRowGuard}s of a script, and the statements that read through them. */
final class LateRowGuards {
    private final SqlSession session;
    private final TableFactories factories;
    private final Map<TableInput, LateRowGuard> byTable = new HashMap<>();
    private final Map<SqlText, Set<TableInput>> byStatement = new HashMap<>();

    LateRowGuards(SqlSession session, TableFactories factories) {
        this.session = session;
        this.factories = factories;
    }

    /** Guards what a plan needs, or refuses it. */
    void addFor(Transformation<?> plan, SqlText statement) {
        for (ConnectorInput table :
                FlinkEventTimeOperator.check(
                        plan, statement, input -> !factories.watermarksOf(input).isEmpty())) {
            byStatement.computeIfAbsent(statement, unused -> new HashSet<>()).add(table);
            if (!byTable.containsKey(table)) {
                byTable.put(table, guardOf(table, statement.start()));
            }
        }
    }

    private LateRowGuard guardOf(ConnectorInput table, Position statement) {
        WatermarkSpec watermark = factories.watermarksOf(table).get(0);
        Query time =
                session.query(
                        new SqlText(statement)
                                .add(
                                        "SELECT "
                                                + Token.quote(watermark.getRowtimeAttribute())
                                                + " FROM "
                                                + factories.nameOf(table).asSerializableString()));
        RowProgram program = time.rowWise().orElseThrow().program();
        table.noteUse(column -> true);
        long delayMs =
                WatermarkDelay.msOf(
                        watermark,
                        statement,
                        "Write it as in WATERMARK FOR ts AS ts - INTERVAL '5' SECOND.");
        return new LateRowGuard(
                table, program, delayMs, session.localZone(), session.job().settings());
    }

    Optional<LateRowGuard> of(SqlText statement, TableInput table) {
        return Optional.ofNullable(
                byStatement.getOrDefault(statement, Set.of()).contains(table)
                        ? byTable.get(table)
                        : null);
    }
}
