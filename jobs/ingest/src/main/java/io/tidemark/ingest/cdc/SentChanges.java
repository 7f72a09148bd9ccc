package io.tidemark.ingest.cdc;

import java.io.Serializable;
import java.util.Map;

/** Counts the changes of the current transaction, which is read from its start after a restore. */
public interface SentChanges extends Serializable {
    /** Counts a change of the log, and says whether it is yet to be sent. */
    boolean isNew(Map<String, ?> debeziumOffset);
}
