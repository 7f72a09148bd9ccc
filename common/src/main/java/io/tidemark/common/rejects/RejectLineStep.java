package io.tidemark.common.rejects;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.Reject;
import io.tidemark.common.json.Json;
import io.tidemark.common.runtime.Step;
import java.util.Locale;

/** Writes a reject as one line of JSON, and counts it. */
final class RejectLineStep extends Step<Event, byte[]> {
    private static final long serialVersionUID = 1L;
    private static final int FORMAT_VERSION = 1;

    private final String jobName;

    RejectLineStep(String jobName) {
        this.jobName = jobName;
    }

    @Override
    protected void process(Event event) {
        Reject reject = (Reject) event;
        getRuntimeContext().getLongCounter(Rejects.COUNT).add(1);
        emit(
                Json.toBytes(
                        json -> {
                            json.writeStartObject();
                            json.writeNumberField("version", FORMAT_VERSION);
                            json.writeStringField("job", jobName);
                            json.writeStringField(
                                    "reason", reject.reason().name().toLowerCase(Locale.ROOT));
                            json.writeStringField("table", reject.table());
                            json.writeStringField("stream", reject.stream());
                            json.writeStringField("position", reject.position());
                            json.writeStringField("detail", reject.detail());
                            json.writeStringField("record", reject.record());
                            json.writeEndObject();
                        }));
    }
}
