package io.tidemark.common.sql;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;

/** A session with one table, {@code m}, whose rows change and are never read. */
final class TestSession implements TableFactories.OwnTables {
    static final Position START = new Position("test.sql", 1, 1);

    /** The columns of {@code m} that {@link Query#noteUse} has reported. */
    final Set<String> usedColumns = new TreeSet<>();

    private final SqlSession session;

    TestSession(Map<String, String> flinkSettings) {
        Settings settings = Settings.of(new Script("test.sql", List.of()), Map.of(), Map.of());
        StreamExecutionEnvironment environment =
                new StreamExecutionEnvironment(Configuration.fromMap(flinkSettings));
        session = new SqlSession(new JobContext(environment, settings), this);
        session.parse(
                        new SqlText(START)
                                .add(
                                        """
                                        CREATE TABLE m (id INT PRIMARY KEY NOT ENFORCED, city STRING, v INT, price DECIMAL(10, 2), ts TIMESTAMP(3),
                                          WATERMARK FOR ts AS ts) WITH ('connector' = 'test')
                                        """))
                .execute();
    }

    Query query(String sql) {
        return session.query(new SqlText(START).add(sql));
    }

    @Override
    public Optional<ChangeInput> input(ObjectIdentifier id, ResolvedCatalogTable table) {
        return Optional.of(
                new ChangeInput(TableShape.of("m", table.getResolvedSchema())) {
                    @Override
                    protected DataStream<Event> build() {
                        throw new AssertionError("Inspecting a query must add nothing to the job.");
                    }

                    @Override
                    public void noteUse(Predicate<String> columns) {
                        shape().rowType().getFieldNames().stream()
                                .filter(columns)
                                .forEach(usedColumns::add);
                    }
                });
    }

    @Override
    public Optional<SqlStatement> declaration(ObjectIdentifier id) {
        return Optional.empty();
    }
}
