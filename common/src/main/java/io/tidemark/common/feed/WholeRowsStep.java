package io.tidemark.common.feed;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.error.Refusal;
import io.tidemark.common.runtime.Step;

/** Stops a table that has no key index at a change that needs one to fill in its values. */
final class WholeRowsStep extends Step<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final String table;

    WholeRowsStep(String table) {
        this.table = table;
    }

    @Override
    protected void process(Event event) {
        if (event instanceof Change change && !change.unchanged().isEmpty()) {
            throw new Refusal(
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
