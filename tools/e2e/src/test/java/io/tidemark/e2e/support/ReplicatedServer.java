package io.tidemark.e2e.support;

import io.tidemark.common.jdbc.DatabaseProduct;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.apache.flink.util.IOUtils;

/**
 * A primary and a standby that can take over from it. Jobs reach the primary through one address,
 * which the test can cut. The test's own connections go straight to the primary of the moment.
 */
public abstract class ReplicatedServer implements AutoCloseable {
    private final DatabaseProduct product;
    private final String scheme;
    private final Relay relay = new Relay();

    ReplicatedServer(DatabaseProduct product, String scheme) throws IOException {
        this.product = product;
        this.scheme = scheme;
    }

    /** It has no standby yet. */
    public static ReplicatedServer start(DatabaseProduct product, Path folder) throws Exception {
        ReplicatedServer server =
                product == DatabaseProduct.POSTGRESQL
                        ? new ReplicatedPostgres(folder)
                        : new ReplicatedMySql(folder);
        server.reopen();
        return server;
    }

    /** Starts a new standby, on a copy of the primary. */
    public abstract void addStandby() throws Exception;

    /** Waits until the standby has all that the primary has committed so far. */
    public abstract void awaitStandby() throws SQLException;

    /** Waits until the standby could take up a job's log. */
    public abstract void awaitSyncedSlot() throws SQLException;

    /** From now on the standby gets nothing. */
    public abstract void stallStandby() throws SQLException;

    /** Kills the primary and promotes the standby. Jobs reach it after {@link #reopen}. */
    public abstract void failOver() throws Exception;

    /** Drops the primary's logical slots, or purges its binary log. Jobs must be cut off. */
    public abstract void loseLog() throws SQLException;

    abstract Connection connect(String database) throws SQLException;

    abstract Connection connectAsAdmin() throws SQLException;

    abstract int primaryPort();

    abstract String standbyAddress();

    abstract void stopServers() throws Exception;

    public TestDatabase createDatabase() throws SQLException {
        String name = Servers.freshName("db");
        return new TestDatabase(
                product,
                name,
                scheme + relay.address() + "/" + name,
                connectAsAdmin(),
                () -> connect(name));
    }

    /** A URL that lists the primary's address, and the standby's own. */
    public String urlOfBoth(TestDatabase database) {
        return scheme
                + relay.address()
                + ","
                + standbyAddress()
                + "/"
                + database.name()
                + database.pick("?targetServerType=primary", "");
    }

    public void cutOffJobs() {
        relay.cut();
    }

    /** The jobs' address leads to the primary again. */
    public void reopen() {
        relay.leadTo(primaryPort());
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(relay, this::stopServers);
    }
}
