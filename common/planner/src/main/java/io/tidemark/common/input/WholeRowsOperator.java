package io.tidemark.common.input;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.runtime.BaseOperator;

/** Fails the job at a change that omits unchanged values, if no key index can fill them in. */
final class WholeRowsOperator extends BaseOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final String table;

    WholeRowsOperator(String table) {
        this.table = table;
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Change change && !change.unchanged().isEmpty()) {
            throw new NonRecoverableException(
                    "%s: table '%s': column '%s' holds __debezium_unavailable_value in place of its unchanged value, and a plain copy into 'merge' keeps no rows to take it from. Set the table's '%s' to 'always', and start without the saved state."
                            .formatted(
                                    change.origin().position(),
                                    table,
                                    change.unchanged().get(0),
                                    Connector.KEY_INDEX.key()));
        }
        emit(event);
    }
}
