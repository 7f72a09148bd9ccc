package io.tidemark.common.connector;

import io.tidemark.common.change.Change;
import io.tidemark.common.codec.Bytes;
import java.io.Serializable;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.binary.BinaryRowData;

/** The rows that a keyed sink holds, read back from where it has written them. */
public interface SinkScanner extends Serializable {
    /** The column by which it passes over outdated changes. */
    OptionalInt versionColumn();

    /** Refuses if its rows could not be replaced by this job's. Quick, and changes no row. */
    Reader open() throws Exception;

    /** A row as the sink keeps it, which may be rounded. */
    record Kept(Bytes key, Bytes content) {}

    /** Holds no connection between calls. */
    interface Reader {
        Kept keptAs(BinaryRowData row);

        /** Whether it has lost rows that its readers need, even if they are not missed here. */
        boolean hasLostRows();

        /** Gives changes that lead to its rows. Their images need hold only the key. */
        void replay(BiConsumer<Kept, Change> reader) throws Exception;
    }
}
