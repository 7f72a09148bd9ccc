package io.tidemark.common.changelog.kafka.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.change.Event;
import io.tidemark.common.connector.SplitEventReader;
import java.io.IOException;
import java.lang.reflect.Proxy;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.junit.jupiter.api.Test;

/** A close that throws would end the TaskManager, and Kafka's does after a send has failed. */
class FailingCloseTest {
    private int closes;

    private Object failingToClose(Class<?> type) {
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> {
                    closes++;
                    throw new IOException("A send has failed.");
                });
    }

    @Test
    @SuppressWarnings("unchecked") // A proxy has no type arguments.
    void aCommitterAndAReaderKeepTheFailureToThemselves() {
        new GuardedCommitter(
                        (Committer<KafkaCommittable>) failingToClose(Committer.class), null, null)
                .close();
        new SplitEventReader<SourceSplit>(
                (SourceReader<Event, SourceSplit>) failingToClose(SourceReader.class)) {}.close();

        assertThat(closes).isEqualTo(2);
    }
}
