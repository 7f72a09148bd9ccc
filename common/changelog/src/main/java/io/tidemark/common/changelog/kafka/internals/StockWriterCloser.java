package io.tidemark.common.changelog.kafka.internals;

import io.tidemark.common.runtime.QuietClose;
import java.lang.reflect.Field;
import java.time.Duration;
import org.apache.kafka.clients.admin.Admin;

/**
 * Closes Flink's exactly-once Kafka writer together with its private admin client. Flink never
 * closes that client, so each restart would leave a thread and its sockets behind.
 */
public final class StockWriterCloser {
    private StockWriterCloser() {}

    public static void close(AutoCloseable writer) {
        QuietClose.of(writer);
        QuietClose.of(
                () -> {
                    if (adminField(writer.getClass()).get(writer) instanceof Admin forgotten) {
                        forgotten.close(Duration.ZERO);
                    }
                });
    }

    static Field adminField(Class<?> writer) throws NoSuchFieldException {
        Field field = writer.getDeclaredField("adminClient");
        field.setAccessible(true);
        return field;
    }
}
