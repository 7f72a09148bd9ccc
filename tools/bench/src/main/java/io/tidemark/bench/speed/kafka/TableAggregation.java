package io.tidemark.bench.speed.kafka;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidemark.cli.local.WorkFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.DoubleSummaryStatistics;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.jspecify.annotations.Nullable;

/**
 * The windows as a table aggregation of Kafka Streams. To take back a minimum or a maximum, each
 * window keeps its voltages. All that is stored or repartitioned is plain bytes.
 */
final class TableAggregation implements AutoCloseable {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Serde<byte[]> BYTES = Serdes.ByteArray();
    private static final int MINUTE_LENGTH = "2025-01-01 00:00".length();

    private final WorkFolder state = WorkFolder.temporary();
    private final KafkaStreams streams;

    /** {@code window} is the JSON of the result's key. */
    private record Reading(String window, double voltage) {}

    TableAggregation(String brokers, String from, String to) throws IOException {
        StreamsBuilder builder = new StreamsBuilder();
        builder.table(from, Consumed.with(BYTES, BYTES))
                .mapValues(TableAggregation::parse)
                .filter((key, reading) -> reading != null)
                .groupBy(
                        (key, reading) -> KeyValue.pair(reading.window(), reading.voltage()),
                        Grouped.with(Serdes.String(), Serdes.Double()))
                .aggregate(
                        () -> new byte[0],
                        (window, voltage, all) -> with(voltage, all),
                        (window, voltage, all) -> without(voltage, all),
                        Materialized.with(Serdes.String(), BYTES))
                .toStream()
                .mapValues(TableAggregation::result)
                .to(to, Produced.with(Serdes.String(), Serdes.String()));
        Properties config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "streams-" + to);
        config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, brokers);
        config.put(StreamsConfig.STATE_DIR_CONFIG, state.path().toString());
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1_000);
        config.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, 2);
        config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 128L << 20);
        config.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
        config.put(StreamsConfig.producerPrefix("transaction.timeout.ms"), 900_000);
        Broker.PRODUCER_TUNING.forEach(
                (key, value) -> config.put(StreamsConfig.producerPrefix(key), value));
        streams = new KafkaStreams(builder.build(config), config);
        streams.start();
    }

    /** Null for a delete. */
    private static @Nullable Reading parse(byte @Nullable [] message) {
        if (message == null) {
            return null;
        }
        try (JsonParser json = JSON.createParser(message)) {
            json.nextToken();
            while (!"after".equals(json.nextFieldName())) {
                json.nextToken();
                json.skipChildren();
            }
            return json.nextToken() == JsonToken.START_OBJECT ? readRow(json) : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Reading readRow(JsonParser json) throws IOException {
        int meter = 0;
        String minute = "";
        double voltage = 0;
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            switch (name) {
                case "meter" -> meter = json.getIntValue();
                case "ts" -> minute = json.getText().substring(0, MINUTE_LENGTH);
                case "voltage" -> voltage = json.getDoubleValue();
                default -> {}
            }
        }
        return new Reading(
                "{\"meter\":" + meter + ",\"start_time\":\"" + minute + ":00\"}", voltage);
    }

    private static byte[] with(double voltage, byte[] all) {
        return ByteBuffer.allocate(all.length + Double.BYTES).put(all).putDouble(voltage).array();
    }

    private static byte[] without(double voltage, byte[] all) {
        ByteBuffer values = ByteBuffer.wrap(all);
        int at = 0;
        while (values.getDouble(at) != voltage) {
            at += Double.BYTES;
        }
        int next = at + Double.BYTES;
        return ByteBuffer.allocate(all.length - Double.BYTES)
                .put(all, 0, at)
                .put(all, next, all.length - next)
                .array();
    }

    private static @Nullable String result(String window, byte[] all) {
        DoubleSummaryStatistics voltages = new DoubleSummaryStatistics();
        for (ByteBuffer values = ByteBuffer.wrap(all); values.hasRemaining(); ) {
            voltages.accept(values.getDouble());
        }
        return voltages.getCount() == 0
                ? null
                : "{\"after\":"
                        + window.substring(0, window.length() - 1)
                        + ",\"n\":"
                        + voltages.getCount()
                        + ",\"mean\":"
                        + voltages.getAverage()
                        + ",\"low\":"
                        + voltages.getMin()
                        + ",\"high\":"
                        + voltages.getMax()
                        + "}}";
    }

    boolean isRunning() {
        return streams.state() == KafkaStreams.State.RUNNING || hasFailed();
    }

    boolean hasFailed() {
        return streams.state() == KafkaStreams.State.ERROR;
    }

    @Override
    public void close() throws IOException {
        streams.close();
        state.close();
    }
}
