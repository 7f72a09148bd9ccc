package io.tidemark.common.changelog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.connector.SourceStamp;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * A {@link SourceStamp} as a header. Each row has its own, since compaction may remove any other
 * record, and other producers may write in between.
 */
public final class StampHeader {
    static final String NAME = "tidemark.source";

    private StampHeader() {}

    public static byte[] valueOf(SourceStamp stamp) {
        return stamp.text().getBytes(UTF_8);
    }

    public static Optional<SourceStamp> on(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(NAME);
        return header == null || header.value() == null
                ? Optional.empty()
                : SourceStamp.parse(new String(header.value(), UTF_8));
    }
}
