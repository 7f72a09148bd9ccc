package io.tidemark.e2e.support;

import io.tidemark.common.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Writers whose transactions overlap, so that they commit in another order than they wrote. */
public final class SlowWriters implements AutoCloseable {
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final List<CompletableFuture<Void>> writers = new ArrayList<>();

    /** Each writer must keep to rows of its own, or they would deadlock. */
    public SlowWriters(
            TestDatabase database, int count, BiFunction<Random, Integer, String> statements) {
        for (int i = 0; i < count; i++) {
            int writer = i;
            Random random = new Random(writer);
            writers.add(
                    CompletableFuture.runAsync(
                            () -> write(database, random, () -> statements.apply(random, writer)),
                            task -> new Thread(task).start()));
        }
    }

    private void write(TestDatabase database, Random random, Supplier<String> statements) {
        String pause = database.pick("; SELECT pg_sleep(0.005)", "; DO sleep(0.005)");
        try (Connection connection = database.connect()) {
            connection.setAutoCommit(false);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            while (!stopped.get()) {
                for (int left = 1 + random.nextInt(8); left > 0; left--) {
                    Sql.execute(connection, statements.get() + pause);
                }
                if (random.nextInt(10) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        stopped.set(true);
        writers.forEach(CompletableFuture::join);
    }
}
