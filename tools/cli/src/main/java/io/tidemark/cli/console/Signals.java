package io.tidemark.cli.console;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Handles Ctrl-C and {@code kill}. A shutdown hook would not do: Flink's own hooks run at the same
 * time, and tear down what a savepoint needs.
 */
public final class Signals {
    private Signals() {}

    /** The first signal runs the action. A third one ends the process without waiting for it. */
    public static void onInterrupt(Runnable action) {
        AtomicInteger received = new AtomicInteger();
        try {
            // By reflection, since the compiler warns of sun.misc with no way to acknowledge it.
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler =
                    Proxy.newProxyInstance(
                            Signals.class.getClassLoader(),
                            new Class<?>[] {handlerType},
                            (proxy, method, arguments) -> {
                                if (received.incrementAndGet() >= 3) {
                                    System.exit(Terminal.INTERRUPTED);
                                }
                                action.run();
                                return null;
                            });
            for (String name : List.of("INT", "TERM", "HUP")) {
                Object named = signal.getConstructor(String.class).newInstance(name);
                signal.getMethod("handle", signal, handlerType).invoke(null, named, handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JVM has no sun.misc.Signal.", e);
        }
    }
}
