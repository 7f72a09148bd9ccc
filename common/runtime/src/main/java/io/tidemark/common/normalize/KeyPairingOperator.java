package io.tidemark.common.normalize;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.runtime.Initializer;
import io.tidemark.common.runtime.KeyedRecord;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Joins the removal and the addition of one key, as SQL sends an update, into one change. A removal
 * that is still alone at the checkpoint barrier is a delete.
 */
public final class KeyPairingOperator extends BaseOperator<KeyedRecord<Change>, Event> {
    private static final long serialVersionUID = 1L;

    /** Past this, the oldest removal is sent as a delete, which still leaves the right table. */
    private static final int MAX_WAITING = 50_000;

    private transient Map<Bytes, Change> removals;

    @Initializer
    @Override
    public void open() {
        removals = new LinkedHashMap<>();
    }

    @Override
    protected void process(KeyedRecord<Change> keyed) {
        Change change = keyed.value();
        if (change == null) {
            return;
        }
        Change waiting = removals.remove(keyed.key());
        if (waiting != null && change.before() == null) {
            if (!Objects.equals(waiting.before(), change.after())) {
                emit(change.withRows(waiting.before(), change.after()));
            }
            return;
        }
        if (waiting != null) {
            emit(waiting);
        }
        if (change.after() != null) {
            emit(change);
        } else {
            hold(keyed.key(), change);
        }
    }

    private void hold(Bytes key, Change removal) {
        removals.put(key, removal);
        if (removals.size() > MAX_WAITING) {
            Iterator<Change> oldest = removals.values().iterator();
            emit(oldest.next());
            oldest.remove();
        }
    }

    @Override
    protected void flush() {
        removals.values().forEach(this::emit);
        removals.clear();
    }
}
