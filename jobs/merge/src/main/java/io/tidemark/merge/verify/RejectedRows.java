package io.tidemark.merge.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.normalize.KeyRouter;
import io.tidemark.common.plan.Recomputation;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.BytesSerializer;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedBytes;
import io.tidemark.common.runtime.KeyedRecord;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Turns the rejects of a recomputation into findings. The running job rejects the same rows, so no
 * comparison would miss them.
 *
 * <p>A topic also holds messages whose rows have been replaced since. Their rejects do not count.
 */
final class RejectedRows {
    private RejectedRows() {}

    /** Empty if nothing ahead of the target can reject a row. */
    static Optional<DataStream<Finding>> of(Recomputation.Result result) {
        StreamExecutionEnvironment job = result.changes().getExecutionEnvironment();
        UnaryOperator<DataStream<Event>> here =
                events -> new DataStream<>(job, events.getTransformation());
        Stream<DataStream<Event>> replaced =
                result.histories().stream()
                        .map(
                                history ->
                                        new ReplacedOperator()
                                                .after(
                                                        KeyRouter.shuffle(
                                                                here.apply(history.messages()),
                                                                history.table(),
                                                                "replaced"),
                                                        "replaced",
                                                        EventSerializer.TYPE));
        return Stream.concat(result.rejects().stream().map(here), replaced)
                .reduce(DataStream::union)
                .map(
                        all ->
                                new StandingOperator()
                                        .after(
                                                all.keyBy(
                                                        event -> Bytes.EMPTY, BytesSerializer.TYPE),
                                                "rejected",
                                                Finding.TYPE));
    }

    /** Passes on the change of each message that a later one of its key has replaced. */
    private static final class ReplacedOperator extends BaseOperator<KeyedRecord<Change>, Event> {
        private static final long serialVersionUID = 1L;

        private transient KeyedBytes newest;

        @Initializer
        @Override
        public void initializeState(StateInitializationContext context) {
            newest = new KeyedBytes(this, context, "newest");
        }

        @Override
        protected void process(KeyedRecord<Change> keyed) throws IOException {
            Change change = keyed.value();
            if (change == null) {
                return;
            }
            byte[] now =
                    new ByteWriter()
                            .writeText(change.origin().place())
                            .writeLong(change.origin().offset())
                            .toArray();
            byte[] earlier = newest.get(keyed.key());
            if (earlier != null && !Arrays.equals(earlier, now)) {
                ByteReader in = new ByteReader(earlier);
                emit(
                        Change.of(
                                null,
                                change.row(),
                                new Origin(0, in.readText(), in.readLong(), 0, 0)));
            }
            newest.put(keyed.key(), now);
        }
    }

    /** Keeps all rejects until the end, and then reports those whose messages still stand. */
    private static final class StandingOperator extends BaseOperator<Event, Finding> {
        private static final long serialVersionUID = 1L;

        private transient KeyedBytes replaced;
        private transient KeyedBytes rejects;
        private transient long count;

        @Initializer
        @Override
        public void initializeState(StateInitializationContext context) {
            replaced = new KeyedBytes(this, context, "replaced");
            rejects = new KeyedBytes(this, context, "rejects");
        }

        @Override
        protected void process(Event event) throws IOException {
            if (event instanceof Reject reject) {
                DataOutputSerializer out = new DataOutputSerializer(256);
                new EventSerializer().write(reject, out);
                rejects.put(keyOf(String.valueOf(count++)), out.getCopyOfBuffer());
            } else if (event instanceof Change change && change.origin().position() != null) {
                replaced.put(keyOf(change.origin().position()), new byte[1]);
            }
        }

        private static Bytes keyOf(String text) {
            return new Bytes(text.getBytes(UTF_8));
        }

        @Override
        public void finish() throws IOException {
            for (long number = 0; number < count; number++) {
                byte[] stored = requireNonNull(rejects.get(keyOf(String.valueOf(number))));
                Reject reject =
                        (Reject) new EventSerializer().read(new DataInputDeserializer(stored));
                if (reject.position() == null || replaced.get(keyOf(reject.position())) == null) {
                    emit(findingOf(reject));
                }
            }
        }

        /** Without the envelope of a change, which says nothing to the reader. */
        private static String rowOf(Reject reject) {
            try {
                JsonNode message = Json.parse(reject.record().getBytes(UTF_8));
                return message.has("op") && message.path("after").isObject()
                        ? message.path("after").toString()
                        : reject.record();
            } catch (MalformedException noJson) {
                return reject.record();
            }
        }

        private static Finding findingOf(Reject reject) {
            String tolerance = "";
            if (reject.reason() == Reject.Reason.EXPIRED) {
                tolerance = "source rows that came after their windows were final";
            } else if (reject.detail().endsWith(Reject.WENT_ON)) {
                tolerance = "source rows that went on with NULL for an unreadable value";
            }
            String place = reject.position() == null ? "" : ", " + reject.position();
            return new Finding(
                    Finding.Kind.REJECTED,
                    rowOf(reject),
                    "",
                    "table '%s'%s: %s".formatted(reject.table(), place, reject.detail()),
                    tolerance,
                    "",
                    "");
        }
    }
}
