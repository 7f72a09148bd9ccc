package io.tidemark.common.changelog.kafka.internals;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What this package assumes of Flink's Kafka connector. A failure names the class to reread. */
class KafkaConnectorAssumptionsTest {
    @Test
    void theExactlyOnceWriterKeepsItsAdminClientInAField() throws ReflectiveOperationException {
        Class<?> writer =
                Class.forName("org.apache.flink.connector.kafka.sink.ExactlyOnceKafkaWriter");
        assertThat(writer).as("Reread StockWriterCloser").hasDeclaredFields("adminClient");
        assertThat(StockWriterCloser.adminField(writer).getType())
                .as("Reread StockWriterCloser")
                .isAssignableTo(Admin.class);
    }

    @Test
    void everyMethodOfAWritersContextIsForwarded() {
        Stream<String> methods =
                Stream.of(WriterInitContext.class.getMethods())
                        .filter(method -> !Modifier.isStatic(method.getModifiers()))
                        .map(Method::getName);
        assertThat(AcknowledgingContext.class)
                .as("Reread AcknowledgingContext: a default method would hide the real context's")
                .hasDeclaredMethods(methods.toArray(String[]::new));
    }

    @Test
    void theEarliestOffsetIsANegativeCode() {
        assertThat(KafkaPartitionSplit.EARLIEST_OFFSET)
                .as("Reread PartitionReader.positions")
                .isNegative();
    }

    @Test
    @SuppressWarnings("unchecked") // A proxy has no type arguments.
    void aRestoredBoundedEnumeratorSaysOnceThatNoMoreSplitsCome() throws Exception {
        List<String> calls = new ArrayList<>();
        Object context =
                Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {SplitEnumeratorContext.class},
                        (proxy, method, arguments) -> {
                            calls.add(method.getName());
                            return method.getName().equals("registeredReaders")
                                    ? Map.of(0, new ReaderInfo(0, "here"))
                                    : null;
                        });
        KafkaSourceEnumState state =
                new KafkaSourceEnumState(
                        Set.of(new KafkaPartitionSplit(new TopicPartition("t", 0), 0, 5)),
                        Set.of(),
                        true);

        try (var enumerator =
                new ResumedBoundedEnumerator(
                        new Properties(),
                        (SplitEnumeratorContext<KafkaPartitionSplit>) context,
                        state)) {
            enumerator.addReader(0);
        }

        assertThat(calls)
                .as("Reread ResumedBoundedEnumerator: twice means that Flink no longer needs it")
                .containsOnlyOnce("signalNoMoreSplits");
    }

    /** What only a server can show is covered by the end-to-end tests, and by reading. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    org/apache/flink/connector/kafka/sink/KafkaSink | flink-connector-kafka-5.0.0-2.2 | PartitionReader, GuardedCommitter and PartitionFencing
                    """)
    void theLibraryIsTheVersionThatWasRead(String resource, String jar, String classes) {
        assertThat(String.valueOf(getClass().getResource("/" + resource + ".class")))
                .as("Reread %s against the new version, then update this line", classes)
                .contains(jar + ".jar");
    }
}
