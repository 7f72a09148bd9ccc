package io.tidemark.bench.speed.kafka;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.Workload;

/**
 * The windows from a topic of ours to another, exactly once and matched by key, until a reader has
 * seen the right table.
 *
 * <p>Our input is an exact topic. The peer is a {@link TableAggregation} with {@code
 * exactly_once_v2}, two threads, a cache of 128 MiB and Flink's build of RocksDB.
 */
public record KafkaRace(Track track, Broker broker) {
    public void run() throws Exception {
        track.duel(
                "Kafka to Kafka",
                Contestant.ours(this::ours),
                Contestant.peer("Kafka Streams", this::kafkaStreams),
                Target.atLeast(4));
    }

    private Lap ours(int size) throws Exception {
        String topic = broker.newTopic();
        try (ResultReader reader =
                        new ResultReader(broker.address(), topic, Workload.changing(size));
                FlinkJob job = broker.startWindows(broker.changes(size), topic, true)) {
            FlinkJob.await(job::isRunning, job);
            Stopwatch stopwatch = Stopwatch.start();
            FlinkJob.await(reader::catchUp, job);
            return stopwatch.lap(size).withWrong(reader.wrong());
        }
    }

    private Lap kafkaStreams(int size) throws Exception {
        String topic = broker.newTopic();
        try (ResultReader reader =
                        new ResultReader(broker.address(), topic, Workload.changing(size));
                TableAggregation streams =
                        new TableAggregation(broker.address(), broker.changes(size), topic)) {
            FlinkJob.await(streams::isRunning);
            Stopwatch stopwatch = Stopwatch.start();
            FlinkJob.await(() -> reader.catchUp() || streams.hasFailed());
            return stopwatch.lap(size).withWrong(reader.wrong());
        }
    }
}
