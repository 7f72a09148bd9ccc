package io.tidemark.common.input;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.state.JobPart;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * An input whose elements are our changes, with both images of an update and their origin. Queries
 * that only project and filter work on these directly; all others get Flink's bare rows.
 */
public abstract class ChangeInput implements TableInput {
    private final TableShape shape;
    private final Set<String> restated = new HashSet<>();
    private boolean restatesToAll;
    private @Nullable DataStream<Event> changes;
    private BooleanSupplier exact = () -> false;
    private Optional<Ancestry> ancestry = Optional.empty();
    private Optional<String> startsOver = Optional.empty();

    protected ChangeInput(TableShape shape) {
        this.shape = shape;
    }

    /** An input of changes that someone else computes. */
    public static ChangeInput of(TableShape shape, Supplier<DataStream<Event>> computed) {
        return new ChangeInput(shape) {
            @Override
            protected DataStream<Event> build() {
                return computed.get();
            }
        };
    }

    protected abstract DataStream<Event> build();

    public final TableShape shape() {
        return shape;
    }

    /** Says that a reader needs true before-images. Call it before {@link #changes}. */
    public void demandBeforeImages() {}

    /** Says which columns a reader uses, by their names. Call it before {@link #changes}. */
    public void noteUse(Predicate<String> columns) {}

    /** The table or stream, if any, that a repair flag makes resend all rows through this input. */
    public Optional<String> startsOver() {
        return startsOver;
    }

    public final ChangeInput startingOver(Optional<String> cause) {
        startsOver = cause;
        return this;
    }

    /** Empty if a start without state may leave out some of its rows. */
    public final Optional<Ancestry> ancestry() {
        return ancestry;
    }

    public final ChangeInput descendingFrom(Optional<Ancestry> ancestors) {
        ancestry = ancestors;
        return this;
    }

    /** Says that a reader can take all rows again, replacing those that it has. */
    public final void restateTo(String reader) {
        restated.add(reader);
    }

    /**
     * Says that every reader takes all rows again, although it may not be able to drop those that
     * it has.
     */
    public final void restateToAll() {
        restatesToAll = true;
    }

    protected final boolean restatesTo(String reader) {
        return restatesToAll || restated.contains(reader);
    }

    @Override
    public boolean insertOnly() {
        return false;
    }

    /**
     * Whether each change has the row that was last given for its key, over all starts without a
     * repair. Ask after the first pass.
     */
    public boolean isExact() {
        return exact.getAsBoolean();
    }

    public final ChangeInput exactIf(BooleanSupplier condition) {
        exact = condition;
        return this;
    }

    public final boolean isInJob() {
        return changes != null;
    }

    public final DataStream<Event> changes() {
        if (changes == null) {
            changes = build();
        }
        return changes;
    }

    /**
     * The changes for the statement with this uid. A statement that an edit has added first gets
     * the existing rows, if a key index holds them. Throws if the input {@link #startsOver} and the
     * statement cannot.
     */
    public DataStream<Event> changesFor(String reader) {
        if (startsOver().isPresent() && !restatesTo(reader)) {
            JobPart part = JobPart.of(reader).orElseThrow();
            throw new ScriptException(
                    "the flags make %s give all its rows again, and %s could not take back those that it has. %s"
                            .formatted(
                                    startsOver().get(),
                                    part,
                                    part.is("stream") && reader.endsWith(part.name())
                                            ? "Add --rebuild " + part.flagName() + "."
                                            : "That takes a keyed topic or 'merge' table, with one"
                                                    + " query that only projects and filters. Start"
                                                    + " without the flags and the saved state, into"
                                                    + " new targets."));
        }
        return changes();
    }

    @Override
    public final Transformation<?> addToJob() {
        return changes().getTransformation();
    }

    @Override
    public final DataStream<RowData> rows(String reader) {
        return new ChangesToRowsOperator(shape)
                .chainedTo(changesFor(reader), "scan", InternalTypeInfo.of(shape.rowType()));
    }
}
