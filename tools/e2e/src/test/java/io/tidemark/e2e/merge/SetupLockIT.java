package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.jdbc.JdbcCatalog;
import io.tidemark.merge.mysql.MySqlCatalog;
import io.tidemark.merge.postgres.PostgresCatalog;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The lock under which merge creates its tables. */
class SetupLockIT {
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aSessionThatAskedAndThenFrozeDoesNotInheritIt(DatabaseProduct product) throws Exception {
        JdbcCatalog catalog =
                product == DatabaseProduct.MYSQL ? new MySqlCatalog() : new PostgresCatalog();
        try (TargetDatabase database = new TargetDatabase(product);
                Connection frozen = database.connect();
                Connection successor = database.connect()) {
            frozen.setAutoCommit(false);
            try (Connection holder = database.connect()) {
                holder.setAutoCommit(false);
                assertThat(catalog.tryLockSetup(holder)).isTrue();
                assertThat(catalog.tryLockSetup(frozen)).isFalse();
            }
            Eventually.holds(
                    Duration.ofSeconds(30),
                    () -> assertThat(catalog.tryLockSetup(successor)).isTrue());
        }
    }
}
