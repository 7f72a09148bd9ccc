package io.tidemark.ingest.cdc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Answers the calls to a driver's object, to change what a library sends to it or gets back. */
public interface Interceptor {
    @Nullable Object answer(Method method, Object[] arguments) throws Exception;

    /** What the driver throws reaches the library unwrapped. */
    static <T> T proxy(Class<T> type, Interceptor interceptor) {
        InvocationHandler handler =
                (proxy, method, arguments) -> {
                    try {
                        return interceptor.answer(
                                method, arguments == null ? new Object[0] : arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                };
        return type.cast(
                Proxy.newProxyInstance(
                        Interceptor.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
