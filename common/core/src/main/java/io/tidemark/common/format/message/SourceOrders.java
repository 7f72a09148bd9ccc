package io.tidemark.common.format.message;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceOrder;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads each tool's spelling of a position in the source's log. One that is odd counts as none. */
final class SourceOrders {
    private static final int BINLOG_OFFSET_BITS = 36;

    private SourceOrders() {}

    /** For a message with no position. */
    static SourceOrder bySending(long sentMs, Origin read) {
        return new SourceOrder(0, 0, sentMs, read.split(), 0);
    }

    /** PostgreSQL's connector gives {@code lsn}, and MySQL's the others. */
    static SourceOrder ofDebezium(
            JsonNode lsn, JsonNode file, JsonNode pos, JsonNode server, long sentMs, Origin read) {
        return file.isTextual()
                ? ofBinlog(file.asText(), numberOf(pos), server, sentMs, read)
                : new SourceOrder(0, numberOf(lsn), sentMs, read.split(), 0);
    }

    /** As in {@code master.000006:800911}. */
    static SourceOrder ofMaxwell(String position, JsonNode server, Origin read) {
        int colon = position.lastIndexOf(':');
        return colon < 0
                ? bySending(0, read)
                : ofBinlog(
                        position.substring(0, colon),
                        NumberUtils.toLong(position.substring(colon + 1)),
                        server,
                        0,
                        read);
    }

    /** The digits of the trail file's number, and then ten of the offset in it. */
    static SourceOrder ofGoldenGate(String position, Origin read) {
        return new SourceOrder(0, Math.max(NumberUtils.toLong(position), 0), 0, read.split(), 0);
    }

    /** Each server numbers its own files, so a failover starts another log. */
    private static SourceOrder ofBinlog(
            String file, long offset, JsonNode server, long sentMs, Origin read) {
        int dot = file.lastIndexOf('.');
        long number = dot < 0 ? 0 : NumberUtils.toLong(file.substring(dot + 1));
        if (number <= 0
                || number >> (Long.SIZE - 1 - BINLOG_OFFSET_BITS) != 0
                || offset <= 0
                || offset >> BINLOG_OFFSET_BITS != 0) {
            return bySending(sentMs, read);
        }
        int log = 31 * file.substring(0, dot).hashCode() + Long.hashCode(numberOf(server));
        return new SourceOrder(log, number << BINLOG_OFFSET_BITS | offset, sentMs, read.split(), 0);
    }

    private static long numberOf(JsonNode value) {
        return value.isIntegralNumber() && value.canConvertToLong()
                ? Math.max(value.longValue(), 0)
                : 0;
    }
}
