package io.tidemark.common.changelog.kafka.sink;

import io.tidemark.common.change.Reject;
import io.tidemark.common.changelog.kafka.admin.CommittedRecords;
import io.tidemark.common.changelog.kafka.admin.TopicFootprint;
import io.tidemark.common.connector.Endpoint;
import io.tidemark.common.connector.Footprint;
import io.tidemark.common.connector.Leftover;
import io.tidemark.common.rejects.RejectReader;
import java.util.List;
import java.util.function.Consumer;

/** A topic of rejects, from which those of one job can be read back. */
record RejectTopicFootprint(TopicFootprint writer, String job) implements Footprint {
    @Override
    public List<Endpoint> endpoints() {
        return writer.endpoints();
    }

    @Override
    public List<Leftover> installed(Retired pipeline) {
        return writer.installed(pipeline);
    }

    @Override
    public void readRejects(Consumer<Reject> reader) {
        if (writer.topic().probe()) {
            CommittedRecords records = new CommittedRecords(writer.topic());
            RejectReader lines = new RejectReader(job);
            var unused =
                    records.hasAnyFrom(
                            records.firstOffsets(),
                            record -> {
                                if (record.value() != null) {
                                    String place =
                                            "%s-%d:%d"
                                                    .formatted(
                                                            record.topic(),
                                                            record.partition(),
                                                            record.offset());
                                    lines.read(record.value(), place).ifPresent(reader);
                                }
                                return false;
                            });
        }
    }
}
