package io.tidemark.ingest.binlog;

import com.mysql.cj.ServerVersion;
import java.sql.Connection;
import java.sql.SQLException;

/** The statements and settings of replication that MySQL 8 has renamed, as a server knows them. */
record ReplicationTerms(ServerVersion version) {
    static ReplicationTerms of(Connection connection) throws SQLException {
        return new ReplicationTerms(
                ServerVersion.parseVersion(connection.getMetaData().getDatabaseProductVersion()));
    }

    String showLogStatus() {
        return since("8.2.0") ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    String showReplicas() {
        return since("8.0.22") ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS";
    }

    String replica() {
        return since("8.0.22") ? "REPLICA" : "SLAVE";
    }

    String logReplicaUpdates() {
        return since("8.0.26") ? "log_replica_updates" : "log_slave_updates";
    }

    private boolean since(String release) {
        return version.meetsMinimum(ServerVersion.parseVersion(release));
    }
}
