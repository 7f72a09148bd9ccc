package io.tidemark.ingest.cdc.connectorj;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.network.SSLMode;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.tidemark.common.error.Position;
import io.tidemark.common.jdbc.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What this package assumes of Connector/J. A failure names the class to reread. */
class ConnectorJAssumptionsTest {
    @ParameterizedTest
    @CsvSource({
        "connectTimeout=1, PREFERRED",
        "sslMode=VERIFY_IDENTITY, REQUIRED",
        "useSSL=false, DISABLED",
        "useSSL=true&requireSSL=true, REQUIRED"
    })
    void theDriverTurnsOldAndNewPropertiesIntoOneTlsMode(String property, SSLMode mode) {
        Database database =
                new Database(
                        "jdbc:mysql://localhost/db?" + property,
                        "user",
                        null,
                        new Position("a.sql", 1, 1));
        assertThat(new BinlogTls(database).mode()).as("Reread BinlogTls").isEqualTo(mode);
    }

    @Test
    void flinkCdcTakesTheDriversClassFromAProperty() {
        assertThat(MySqlConnectorConfig.JDBC_DRIVER.name())
                .as("Reread CdcDriver and BinlogSource.debezium")
                .isEqualTo("database.jdbc.driver");
    }

    /** What only a server can show is covered by the end-to-end tests, and by reading. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    com/mysql/cj/protocol/ExportControlled | mysql-connector-j-8.4.0 | BinlogTls and CdcDriver
                    """)
    void theLibraryIsTheVersionThatWasRead(String resource, String jar, String classes) {
        assertThat(String.valueOf(getClass().getResource("/" + resource + ".class")))
                .as("Reread %s against the new version, then update this line", classes)
                .contains(jar + ".jar");
    }
}
