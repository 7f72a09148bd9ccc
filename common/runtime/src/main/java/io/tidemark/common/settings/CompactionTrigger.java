package io.tidemark.common.settings;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;

/**
 * Lets more flushed files gather before RocksDB compacts them, for which Flink has no setting. Each
 * checkpoint flushes a file that spans all keys, so each such compaction rewrites the first level.
 */
public final class CompactionTrigger implements RocksDBOptionsFactory {
    private static final long serialVersionUID = 1L;

    /** Twice RocksDB's default. Each file costs every read a look at its bloom filter. */
    private static final int FLUSHED_FILES = 8;

    @Override
    public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
        return options;
    }

    @Override
    public ColumnFamilyOptions createColumnOptions(
            ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
        return options.setLevel0FileNumCompactionTrigger(FLUSHED_FILES);
    }
}
