package io.tidemark.merge.dialect;

import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.merge.clickhouse.ClickHouseDialect;
import io.tidemark.merge.jdbc.JdbcDialect;
import io.tidemark.merge.mysql.MySqlCatalog;
import io.tidemark.merge.mysql.MySqlStatements;
import io.tidemark.merge.options.MergeOptions;
import io.tidemark.merge.postgres.PostgresCatalog;
import io.tidemark.merge.postgres.PostgresStatements;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.MergeTarget;

/** Picks the dialect for the database that a target's URL names. */
public final class TargetDialects {
    private TargetDialects() {}

    public static TargetDialect of(DeclaredTable table) {
        return of(MergeOptions.targetOf(table));
    }

    public static TargetDialect of(MergeTarget target) {
        return switch (target.database().product()) {
            case POSTGRESQL ->
                    new JdbcDialect(target, new PostgresCatalog(), new PostgresStatements());
            case MYSQL -> new JdbcDialect(target, new MySqlCatalog(), new MySqlStatements());
            case CLICKHOUSE -> new ClickHouseDialect(target);
        };
    }
}
