package io.tidemark.common.connector;

import io.tidemark.common.change.Change;
import io.tidemark.common.codec.Bytes;
import java.io.Serializable;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Reads back the rows that a keyed sink has written, so that a rebuild can find those to correct or
 * delete.
 */
public interface SinkScanner extends Serializable {
    /** The column by which the sink skips outdated changes. */
    OptionalInt versionColumn() throws Exception;

    /** Throws if this job could not replace the sink's rows. Quick, and changes no row. */
    Reader open() throws Exception;

    /** A row in the form in which the sink stores it, for comparing. Its values may be rounded. */
    record Kept(Bytes key, Bytes content) {}

    /** Holds no connection between calls. */
    interface Reader {
        Kept keptAs(BinaryRowData row);

        /**
         * Whether rows are gone that the sink's readers still need, even if a comparison would not
         * miss them.
         */
        boolean hasLostRows();

        /**
         * Passes on changes whose result is the sink's current rows. Their images need hold only
         * the key.
         */
        void replay(BiConsumer<Kept, Change> reader) throws Exception;
    }
}
