package io.tidemark.merge;

import io.tidemark.common.connector.ChangeSink;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.merge.clickhouse.ClickHouseDialect;
import io.tidemark.merge.commit.MergeSink;
import io.tidemark.merge.jdbc.JdbcDialect;
import io.tidemark.merge.mysql.MySqlCatalog;
import io.tidemark.merge.mysql.MySqlStatements;
import io.tidemark.merge.postgres.PostgresCatalog;
import io.tidemark.merge.postgres.PostgresStatements;
import io.tidemark.merge.store.Dialect;
import io.tidemark.merge.table.MergeTarget;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;

/** {@code 'connector' = 'merge'}: a changelog into a database, exactly once. */
public final class MergeConnector implements Connector {
    @Override
    public String name() {
        return "merge";
    }

    @Override
    public boolean reads() {
        return false;
    }

    @Override
    public List<ConfigOption<?>> options() {
        return MergeOptions.ALL;
    }

    @Override
    public ChangeSink sink(DeclaredTable table) {
        return new MergeSink(dialectOf(table), table.settings().replaysIfBehind());
    }

    public static Dialect dialectOf(DeclaredTable table) {
        return dialectOf(MergeOptions.targetOf(table));
    }

    public static Dialect dialectOf(MergeTarget target) {
        return switch (target.database().product()) {
            case POSTGRESQL ->
                    new JdbcDialect(target, new PostgresCatalog(), new PostgresStatements());
            case MYSQL -> new JdbcDialect(target, new MySqlCatalog(), new MySqlStatements());
            case CLICKHOUSE -> new ClickHouseDialect(target);
        };
    }
}
