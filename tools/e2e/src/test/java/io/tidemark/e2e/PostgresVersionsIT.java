package io.tidemark.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Postgres18;
import io.tidemark.e2e.support.TestDatabase;
import org.junit.jupiter.api.Test;

class PostgresVersionsIT {
    @Test
    void theTestsRunTheVersionThatTheDocsName() throws Exception {
        try (TestDatabase database = Postgres18.createDatabase()) {
            assertThat(database.number("SHOW server_version_num") / 10_000).isEqualTo(18);
        }
    }
}
