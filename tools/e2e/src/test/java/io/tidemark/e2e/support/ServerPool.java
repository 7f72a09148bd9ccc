package io.tidemark.e2e.support;

import io.tidemark.cli.local.WorkFolder;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Servers of one kind, which last as long as the process. Test classes run side by side, and some
 * restart a server or hold a transaction open, so each class has a server to itself until it ends.
 */
final class ServerPool<T extends AutoCloseable> {
    /** Stands for the running test class, in its own thread and in those that it starts. */
    private static final InheritableThreadLocal<ExtensionContext> BORROWER =
            new InheritableThreadLocal<>();

    private static final Deque<ServerPool<?>> POOLS = new ConcurrentLinkedDeque<>();

    private final FunctionWithException<Path, T, Exception> starter;
    private final ThrowingConsumer<T, Exception> tidier;
    private final Deque<T> idle = new ConcurrentLinkedDeque<>();
    private final Map<ExtensionContext, T> lent = new ConcurrentHashMap<>();

    /** The starter is given an empty folder. */
    ServerPool(FunctionWithException<Path, T, Exception> starter) {
        this(starter, server -> {});
    }

    /** The tidier removes what one class has left, and the next could stumble over. */
    ServerPool(
            FunctionWithException<Path, T, Exception> starter,
            ThrowingConsumer<T, Exception> tidier) {
        this.starter = starter;
        this.tidier = tidier;
        POOLS.add(this);
    }

    /** The running class's server. A new one starts only if all others are lent. */
    T get() {
        ExtensionContext borrower = BORROWER.get();
        if (borrower == null) {
            throw new IllegalStateException("Ask for a server in a test, or in its @BeforeAll.");
        }
        synchronized (borrower) {
            if (!lent.containsKey(borrower)) {
                T server = idle.poll();
                lent.put(borrower, server != null ? server : start());
            }
            return lent.get(borrower);
        }
    }

    private T start() {
        try {
            WorkFolder folder = WorkFolder.temporary();
            T server = starter.apply(folder.path());
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> IOUtils.closeAllQuietly(server, folder)));
            return server;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private void takeBack(ExtensionContext borrower) throws Exception {
        T server = lent.remove(borrower);
        if (server != null) {
            tidier.accept(server);
            idle.push(server);
        }
    }

    /** JUnit applies this to every class, by {@code junit-platform.properties}. */
    public static final class Loans implements BeforeAllCallback, AfterAllCallback {
        @Override
        public void beforeAll(ExtensionContext testClass) {
            BORROWER.set(testClass);
        }

        @Override
        public void afterAll(ExtensionContext testClass) throws Exception {
            BORROWER.remove();
            for (ServerPool<?> pool : POOLS) {
                pool.takeBack(testClass);
            }
        }
    }
}
