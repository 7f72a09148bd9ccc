package io.tidemark.common.plan;

import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.json.MessageWriter;
import io.tidemark.common.runtime.Step;

/** Guards a target whose key lacks {@code _wseq}: only the first window of each time may enter. */
final class FirstOfEachTimeStep extends Step<Event, Event> {
    private final TableShape result;
    private final int sequenceColumn;
    private final String target;

    FirstOfEachTimeStep(TableShape result, int sequenceColumn, String target) {
        this.result = result;
        this.sequenceColumn = sequenceColumn;
        this.target = target;
    }

    @Override
    protected void process(Event event) {
        if (!(event instanceof Change change) || change.row().getInt(sequenceColumn) == 0) {
            emit(event);
        } else if (change.after() != null) {
            reject(
                    new Reject(
                            Reject.Reason.REFUSED,
                            target,
                            result.name(),
                            null,
                            "another window has the same time. Add an INT column for _wseq to the"
                                    + " table and its key",
                            new MessageWriter(result).toText(change)));
        }
    }
}
