package io.tidemark.common.changelog.kafka.source;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.IndexEvent;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SplitControl;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.TruncateEvent;
import io.tidemark.common.changelog.kafka.ExactHeader;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.flink.SourceChains;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.normalize.RowLayouts;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.Pacer;
import io.tidemark.common.runtime.SubtaskBoard;
import io.tidemark.common.state.UnionState;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a table's key index dormant while each change of its topic has the next {@link
 * ExactHeader}, and wakes it for good when one has not, or when an edit or a repair needs the rows.
 * The plan cannot decide this: it must be the same at each start, whatever the topic holds.
 *
 * <p>To wake the index, all subtasks suspend their readers and agree on how far each partition was
 * read. They send the index those changes again, as {@link TopicSeeds}. Once a checkpoint shows
 * that all seeds have arrived, they go on with the record that caused it.
 */
final class ExactTopicOperator extends BaseOperator<Event, Event> implements SourceChains.Member {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(ExactTopicOperator.class);
    private static final StoredFormat FORMAT = new StoredFormat("exact rows read", 1);
    private static final Duration WAKING_PERIOD = Duration.ofMillis(100);

    /** In their order. The names are stored. */
    private enum Phase {
        /** No change has come since the start. */
        UNDECIDED,
        DORMANT,
        SUSPENDED,
        SEEDING,
        /** A completed checkpoint holds this subtask's seeds. */
        SEEDED,
        AWAKE
    }

    private final TopicSource source;
    private final IndexReaders readers;
    private final boolean mayBeDormant;

    private transient UnionState state;
    private transient SubtaskBoard board;
    private transient Pacer pacer;
    private transient Phase phase;
    private transient Map<Integer, ExactPosition> positions;
    private transient Set<Integer> opened;
    private transient SplitControl reader;
    private transient @Nullable TopicSeeds seeds;

    /** The columns and the topic's id under which the exact changes were read. */
    private transient String columns;

    private transient String topicId;
    private transient long announced;
    private transient long firstCheckpointWithSeeds;
    private transient boolean indexWasTold;

    ExactTopicOperator(TopicSource source, IndexReaders readers, boolean mayBeDormant) {
        this.source = source;
        this.readers = readers;
        this.mayBeDormant = mayBeDormant;
    }

    @Initializer
    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        state = new UnionState(context, FORMAT);
        board = new SubtaskBoard(this);
        pacer = new Pacer(this, this::seed);
        positions = new TreeMap<>();
        opened = new HashSet<>();
        reader = SplitControl.NONE;
        announced = ExactHeader.NONE;
        firstCheckpointWithSeeds = Long.MAX_VALUE;
        String declared = RowLayouts.columnsOf(source.format().table());
        columns = declared;
        topicId = "";
        List<ByteReader> restored = state.restored();
        // Chained to the source, it counts as restored also if an earlier release has filled the
        // index.
        Phase furthest = context.isRestored() && restored.isEmpty() ? Phase.AWAKE : Phase.UNDECIDED;
        for (ByteReader stored : restored) {
            furthest = Collections.max(List.of(furthest, Phase.valueOf(stored.readText())));
            columns = stored.readText();
            topicId = Collections.max(List.of(topicId, stored.readText()));
            ExactPosition.merge(stored, positions);
        }
        boolean readsAgain = readers.reread().claim(context);
        if (readsAgain) {
            positions.values().forEach(position -> position.waitingWasSent = true);
        }
        boolean needsRows =
                !readers.restoreAndFindAdded(context).isEmpty()
                        || readsAgain
                        || !columns.equals(declared);
        if (furthest == Phase.AWAKE || (readsAgain && readers.areAllRestated())) {
            phase = Phase.AWAKE;
        } else if (furthest.compareTo(Phase.DORMANT) > 0
                || needsRows
                || !mayBeDormant
                || mayLoseSeedsSoon()) {
            phase = Phase.SUSPENDED;
        } else {
            phase = Phase.UNDECIDED;
        }
    }

    private boolean hasPassedAny() {
        return positions.values().stream().anyMatch(position -> position.changes > 0);
    }

    /** Once some are lost, waking could only fail, so the index stays dormant while it can. */
    private boolean mayLoseSeedsSoon() {
        return hasPassedAny() && !source.topic().keepsChanges() && hasItsStart();
    }

    private boolean hasItsStart() {
        return new CommittedRecords(source.topic()).hasItsStart();
    }

    /** How far each partition was read, if the saved index lacks those rows. */
    static Map<Integer, ExactPosition> readPastIndex(ChangeSource.SavedLists saved) {
        Map<Integer, ExactPosition> positions = new TreeMap<>();
        for (byte[] bytes : saved.of(ChangeSource.EXACT_UID, FORMAT.name())) {
            ByteReader stored = FORMAT.reader(bytes);
            if (Phase.valueOf(stored.readText()) == Phase.AWAKE) {
                return Map.of();
            }
            var unusedColumns = stored.readText();
            var unusedTopicId = stored.readText();
            ExactPosition.merge(stored, positions);
        }
        positions.values().removeIf(position -> position.changes == 0);
        return positions;
    }

    @Override
    protected void process(Event event) throws Exception {
        if (event instanceof SplitEvent signal) {
            take(signal);
        } else if (event instanceof SplitControl control) {
            reader = control;
            emit(event);
            resume();
        } else if (phase == Phase.AWAKE) {
            emit(event);
        } else if (event instanceof Change change) {
            take(change, change.origin());
        } else if (event instanceof TruncateEvent truncate) {
            take(truncate, truncate.origin());
        } else {
            emit(event);
        }
    }

    private void take(SplitEvent signal) {
        switch (signal.kind()) {
            case EXACT -> announced = signal.value();
            case OPENED -> {
                opened.add(signal.split());
                emit(signal);
                sendWaiting();
            }
            case DRAINED, REACHED, CAUGHT_UP -> {
                // The reader counts a record that waits here as delivered.
                if (!isWaking()) {
                    emit(signal);
                }
            }
            default -> emit(signal);
        }
    }

    private boolean isWaking() {
        return phase.compareTo(Phase.DORMANT) > 0 && phase != Phase.AWAKE;
    }

    private void take(Event event, Origin origin) throws Exception {
        ExactPosition position =
                positions.computeIfAbsent(origin.split(), unused -> new ExactPosition());
        boolean exact = announced == position.changes;
        announced = ExactHeader.NONE;
        if (exact
                && phase == Phase.UNDECIDED
                && (hasPassedAny() || (source.topic().keepsChanges() && hasItsStart()))) {
            becomeDormant();
        }
        if (exact && phase == Phase.DORMANT) {
            position.changes++;
            position.end = origin.offset() + 1;
            emit(event);
        } else if (!isWaking()) {
            suspend("the message at " + origin.position());
            if (phase == Phase.AWAKE) {
                emit(event);
            } else {
                position.waiting = origin.offset();
            }
        }
    }

    /**
     * Says so before the first change passes, since a subtask that finds no such note does not wait
     * for the others.
     */
    private void becomeDormant() throws Exception {
        phase = Phase.DORMANT;
        if (pin().stream().allMatch(other -> other.compareTo(Phase.DORMANT) <= 0)) {
            topicId = topicId.isEmpty() ? currentTopicId() : topicId;
            emit(IndexEvent.DORMANT);
        } else {
            phase = Phase.UNDECIDED;
        }
    }

    private String currentTopicId() {
        return source.topic().id().map(Uuid::toString).orElse("");
    }

    /**
     * Tells the other subtasks of this one, takes their positions, and gives the phases of all that
     * have told theirs.
     */
    private List<Phase> pin() throws IOException {
        ByteWriter note = new ByteWriter().writeText(phase.name()).writeText(topicId);
        ExactPosition.write(positions, note);
        List<Phase> phases = new ArrayList<>();
        for (ByteReader other : board.pin(note.toArray())) {
            phases.add(Phase.valueOf(other.readText()));
            topicId = Collections.max(List.of(topicId, other.readText()));
            ExactPosition.merge(other, positions);
        }
        return phases;
    }

    private void suspend(String cause) throws Exception {
        LOG.info(
                "Table '{}' needs its key index from now on, because of {}.",
                source.format().table().name(),
                cause);
        phase = Phase.SUSPENDED;
        resume();
    }

    /** Takes the next steps towards an index that is awake. */
    private void resume() throws Exception {
        if (phase == Phase.SUSPENDED) {
            List<Phase> all = pin();
            if (!all.contains(Phase.DORMANT) && !hasPassedAny()) {
                phase = Phase.AWAKE;
            } else if (all.size() == parallelism()
                    && Collections.min(all).compareTo(Phase.SUSPENDED) >= 0) {
                phase = Phase.SEEDING;
            }
        }
        if (phase == Phase.SEEDING) {
            pacer.resume();
            // A single sender's seeds arrive ahead of its next changes.
            phase = parallelism() == 1 && unseeded().isEmpty() ? Phase.SEEDED : phase;
        }
        if (phase == Phase.SEEDED && Collections.min(pin()).compareTo(Phase.SEEDED) >= 0) {
            phase = Phase.AWAKE;
        }
        reader.setSuspended(isWaking());
        if (isWaking()) {
            noteActivity();
            later(WAKING_PERIOD, this::resume);
        } else if (phase == Phase.AWAKE) {
            closeSeeds();
            sendWaiting();
        }
    }

    private OptionalInt unseeded() {
        for (Map.Entry<Integer, ExactPosition> partition : positions.entrySet()) {
            if (partition.getKey() % parallelism() == subtask()
                    && partition.getValue().seededUpTo < partition.getValue().end) {
                return OptionalInt.of(partition.getKey());
            }
        }
        return OptionalInt.empty();
    }

    private boolean seed() {
        OptionalInt partition = unseeded();
        if (partition.isEmpty()) {
            return false;
        }
        if (seeds == null) {
            if (!topicId.equals(currentTopicId())) {
                throw TopicSeeds.refusal(source, "the topic has been deleted since");
            }
            seeds = new TopicSeeds(source, RowLayouts.parse(columns));
        }
        seeds.step(
                partition.getAsInt(),
                requireNonNull(positions.get(partition.getAsInt())),
                change -> emit(IndexEvent.seed(change)));
        return true;
    }

    /**
     * Once the index is awake, it gets the records of this reader's partitions that have waited for
     * it.
     */
    private void sendWaiting() {
        if (phase != Phase.AWAKE) {
            return;
        }
        if (!indexWasTold) {
            indexWasTold = true;
            emit(IndexEvent.AWAKE);
        }
        positions.forEach(
                (partition, position) -> {
                    if (position.isWaiting() && opened.contains(partition)) {
                        position.waitingWasSent = true;
                        List<Event> events = new ArrayList<>();
                        new CommittedRecords(source.topic())
                                .forEachWritten(
                                        partition,
                                        position.waiting,
                                        position.waiting + 1,
                                        record ->
                                                new MessageDeserializer(source.format())
                                                        .deserialize(
                                                                record,
                                                                new ListCollector<>(events)));
                        // Its other events have passed already.
                        events.stream()
                                .filter(
                                        event ->
                                                event instanceof Change
                                                        || event instanceof TruncateEvent)
                                .forEach(this::emit);
                    }
                });
    }

    /** A subtask that meets nothing amiss hears here that another has. */
    @Override
    protected void flush() throws Exception {
        if (parallelism() > 1
                && phase.compareTo(Phase.DORMANT) <= 0
                && Collections.max(pin()).compareTo(Phase.DORMANT) > 0) {
            suspend("a message in another subtask");
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        if (phase == Phase.SEEDING && unseeded().isEmpty()) {
            firstCheckpointWithSeeds =
                    Math.min(firstCheckpointWithSeeds, context.getCheckpointId());
        }
        state.store(
                out ->
                        ExactPosition.write(
                                positions,
                                out.writeText(phase.name()).writeText(columns).writeText(topicId)));
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        phase =
                phase == Phase.SEEDING && checkpointId >= firstCheckpointWithSeeds
                        ? Phase.SEEDED
                        : phase;
    }

    private void closeSeeds() {
        IOUtils.closeQuietly(seeds);
        seeds = null;
    }

    @Override
    public void close() throws Exception {
        closeSeeds();
        super.close();
    }
}
