package io.tidemark.e2e.support;

import io.tidemark.common.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Writers whose transactions overlap, so that they commit in another order than they wrote. */
public final class SlowWriters implements AutoCloseable {
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final List<CompletableFuture<Void>> writers = new ArrayList<>();

    /** Each writer must keep to rows of its own, or they would deadlock. */
    public SlowWriters(
            TestDatabase database, int count, BiFunction<Random, Integer, String> statements) {
        IntStream.range(0, count)
                .forEach(
                        writer ->
                                writers.add(
                                        CompletableFuture.runAsync(
                                                () -> {
                                                    Random random = new Random(writer);
                                                    try (Connection connection =
                                                            database.connect()) {
                                                        connection.setAutoCommit(false);
                                                        while (!stopped.get()) {
                                                            for (int left = 1 + random.nextInt(8);
                                                                    left > 0;
                                                                    left--) {
                                                                Sql.execute(
                                                                        connection,
                                                                        statements.apply(
                                                                                        random,
                                                                                        writer)
                                                                                + "; SELECT"
                                                                                + " pg_sleep(0.005)");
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
                                                },
                                                task -> new Thread(task).start())));
    }

    @Override
    public void close() {
        stopped.set(true);
        writers.forEach(CompletableFuture::join);
    }
}
