package io.tidemark.common.connector;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.normalize.IndexReaders;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.SourceLocation;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A table that is read as changes. */
public interface ChangeSource extends PreflightCheck {
    /** The end of the uid of a Flink source. */
    String UID = "/source";

    /** Flink's name for the state in which a source's readers keep their splits. */
    String SPLITS = "SourceReaderState";

    /** The list states that a savepoint holds of the operators which {@link #read} adds. */
    interface SavedLists {
        List<byte[]> of(String endOfUid, String state);
    }

    /** The order in which a source delivers. */
    enum Splits {
        /** One reader delivers everything in order. */
        ONE_READER,

        /** Each partition is in order, and is announced by a {@link SplitEvent}. */
        PARTITIONS
    }

    /**
     * Adds the operators that read. They emit changes in the table's {@link
     * DeclaredTable#dataShape}, rejects and {@link SplitEvent}s.
     *
     * @param uid the prefix of the operators' uids
     * @param reread whether to forget the saved positions, and read from the start
     */
    DataStream<Event> read(
            StreamExecutionEnvironment environment, String uid, RepairRequest reread);

    /** Adds a Flink source, as the first operator of {@link #read}. */
    static SingleOutputStreamOperator<Event> add(
            Source<Event, ?, ?> source,
            StreamExecutionEnvironment environment,
            String uid,
            RepairRequest reread) {
        return environment
                .fromSource(
                        new ResettableSource<>(source, reread),
                        WatermarkStrategy.noWatermarks(),
                        uid,
                        EventSerializer.TYPE)
                .uid(uid + UID);
    }

    /** The end of the uid of the operator that {@link #sparingIndex} may add. */
    String EXACT_UID = "/exact";

    /**
     * Follows {@link #read} where a key index does, and may keep that dormant by {@link
     * IndexEvent}s. It must wake one that may not be.
     */
    default DataStream<Event> sparingIndex(
            DataStream<Event> read, IndexReaders readers, boolean mayBeDormant, String uid) {
        return read;
    }

    Splits splits();

    /** What is read, as a {@link SourceLocation}. Saved positions are refused if it changes. */
    String location();

    /**
     * Whether changes must pass through the key index, because they may repeat or lack their old
     * row.
     */
    boolean matchedByKey();

    /** Whether it sends its rows again by itself when an edit adds a column. */
    default boolean fillsAddedColumns() {
        return false;
    }

    /** Whether it leaves out the rows that were there before its first start. */
    default boolean skipsHistory() {
        return false;
    }

    /**
     * Whether it cannot go on from the saved state, but a read from the start would give every row.
     * It may connect.
     */
    default boolean mustStartOver(SavedLists saved) {
        return false;
    }

    /** Whether the saved key index behind it is dormant, and so does not know its readers' rows. */
    default boolean hasSparedIndex(SavedLists saved) {
        return false;
    }

    /** Empty if runs may add up, as those over files do. Asking for it connects to nothing. */
    default Optional<SourceLineage> lineage() {
        return Optional.empty();
    }

    default boolean insertOnly() {
        return false;
    }
}
