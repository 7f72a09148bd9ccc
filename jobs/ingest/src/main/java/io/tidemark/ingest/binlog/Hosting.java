package io.tidemark.ingest.binlog;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.table.CaptureSpec;
import java.sql.Connection;
import java.sql.SQLException;

/** Who runs a MySQL server, which decides how its settings are changed. */
enum Hosting {
    OWN,

    /** Also Aurora. Neither allows SET PERSIST, and both purge logs by a setting of their own. */
    AMAZON_RDS;

    /** By the data folder, since any user may read its name. */
    static Hosting of(Connection connection) throws SQLException {
        return Sql.holds(connection, "SELECT @@datadir LIKE '%/rdsdbdata/%'") ? AMAZON_RDS : OWN;
    }

    String toKeepLogs() {
        return this == AMAZON_RDS
                ? "Turn on its automated backups, or on Aurora set binlog_format to ROW in the"
                        + " cluster's parameter group."
                : "Restart it with --log-bin, and without --skip-log-bin.";
    }

    String toKeepLogsLonger() {
        return this == AMAZON_RDS
                ? "Run CALL mysql.rds_set_configuration('binlog retention hours', 168); to keep the"
                        + " logs for a week"
                : "Raise binlog_expire_logs_seconds";
    }

    String toSet(String name, String value) {
        return (this == AMAZON_RDS
                        ? "Set %s to '%s' in its parameter group,"
                        : "Run SET PERSIST %s = '%s';")
                .formatted(name, value);
    }

    /** As RDS does by default. False if the user may not see that setting. */
    boolean purgesLogsAtOnce(Connection connection, CaptureSpec capture) throws SQLException {
        try {
            return this == AMAZON_RDS
                    && Sql.holds(
                            connection,
                            "SELECT value IS NULL FROM mysql.rds_configuration WHERE name = 'binlog"
                                    + " retention hours'");
        } catch (SQLException e) {
            if (!capture.dialect().isDenied(e)) {
                throw e;
            }
            return false;
        }
    }
}
