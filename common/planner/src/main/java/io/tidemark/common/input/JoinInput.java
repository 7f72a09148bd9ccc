package io.tidemark.common.input;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.eventtime.StreamClock;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.join.JoinOperator;
import io.tidemark.common.join.JoinSpec;
import io.tidemark.common.join.ReadProgressOperator;
import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.normalize.RowLayouts;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.StateSignature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The input of a stream that reads a join. Its clock is that of the input which has the event time.
 */
public final class JoinInput extends EventTimeInput {
    private final JoinPlan.Timed joins;
    private final Supplier<StateSignature> signatures;
    private final RepairRequest repair;
    private final JobContext job;
    private final String stream;

    /** For each input that is read without its event time. */
    private final Map<ChangeInput, Supplier<ReadProgressOperator>> progress = new HashMap<>();

    private int operators;

    /**
     * @param repair the stream's, if all rows come again
     * @param stream the stream's uid
     * @param noTime compiles a time that is NULL for each row of a table
     */
    public JoinInput(
            TableShape shape,
            JoinPlan.Timed joins,
            Supplier<StateSignature> signatures,
            RepairRequest repair,
            JobContext job,
            String stream,
            Function<TableShape, RowProgram> noTime) {
        super(shape);
        this.joins = joins;
        this.signatures = signatures;
        this.repair = repair;
        this.job = job;
        this.stream = stream;
        List<ChangeInput> untimed = new ArrayList<>(joins.plan().inputs().toList());
        untimed.remove(joins.time().input());
        for (ChangeInput input : untimed) {
            progress.computeIfAbsent(
                    input,
                    unused ->
                            input instanceof ConnectorInput table
                                    ? table.followReading(shape.name(), noTime)
                                    : ReadProgressOperator::atOnce);
        }
        List<Ancestry> known =
                inputs().stream().flatMap(input -> input.ancestry().stream()).toList();
        descendingFrom(
                known.size() == inputs().size()
                        ? known.stream().reduce(Ancestry::and)
                        : Optional.empty());
    }

    /** The tables and results that it reads. */
    public List<ChangeInput> inputs() {
        return joins.plan().inputs().distinct().map(JoinInput::clocked).toList();
    }

    private static ChangeInput clocked(ChangeInput input) {
        return input instanceof StreamResultInput result ? result.clocked() : input;
    }

    public JoinPlan.TimeOrigin time() {
        return joins.time();
    }

    /** Whether each of its inputs removes only rows that it has given. */
    public boolean hasTrueBeforeImages() {
        return inputs().stream()
                .allMatch(input -> !(input instanceof ConnectorInput) || input.shape().hasKey());
    }

    /** The clock reads the rows of the {@link #time} input. The joins keep its slot. */
    @Override
    public int addClock(StreamClock clock, AllowedLateness lateness) {
        return ((EventTimeInput) clocked(time().input())).addClock(clock, lateness);
    }

    @Override
    public Optional<String> startsOver() {
        return inputs().stream().flatMap(input -> input.startsOver().stream()).findFirst();
    }

    @Override
    protected DataStream<Event> build() {
        return join(joins.plan());
    }

    private DataStream<Event> join(JoinPlan.Join join) {
        JoinSpec spec = join.spec();
        DataStream<Event> left = changesOf(join.left(), spec.left().hasClock());
        DataStream<Event> right = changesOf(join.right(), spec.right().hasClock());
        String columns = RowLayouts.columnsOf(new TableShape("", spec.pairType(), List.of()));
        StateSignature signature = signatures.get().with(Clause.JOINED, columns);
        return job.rejects().of(JoinOperator.join(left, right, spec, signature, repair, nextUid()));
    }

    private DataStream<Event> changesOf(JoinPlan plan, boolean hasClock) {
        if (!(plan instanceof JoinPlan.Scan scan)) {
            return join((JoinPlan.Join) plan);
        }
        String uid = nextUid();
        DataStream<Event> changes = clocked(scan.input()).changesFor(stream);
        if (scan.input() instanceof StreamResultInput result) {
            changes = result.visible(changes, uid);
        }
        if (!hasClock) {
            changes =
                    requireNonNull(progress.get(scan.input()))
                            .get()
                            .chainedTo(changes, uid + "/progress", EventSerializer.TYPE);
        }
        return ProjectOperator.apply(changes, scan.input().shape(), scan.program(), job, uid);
    }

    private String nextUid() {
        return stream + "/join-" + ++operators;
    }
}
