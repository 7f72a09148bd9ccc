package io.tidemark.common.change;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;

/**
 * What orders another tool's message against a {@link TruncateEvent}, beside its commit time.
 *
 * @param log a hash of the name of the source's log. Positions compare only within one log
 * @param position the place in that log, or 0 if the message does not say
 * @param sentMs when the tool made the message, or 0
 * @param split the input partition that delivered it
 * @param truncates how many truncates that partition had delivered before it
 */
public record SourceOrder(int log, long position, long sentMs, int split, long truncates) {
    public SourceOrder after(long count) {
        return new SourceOrder(log, position, sentMs, split, count);
    }

    public ByteWriter write(ByteWriter out) {
        return out.writeLong(log)
                .writeLong(position)
                .writeLong(sentMs)
                .writeLong(split)
                .writeLong(truncates);
    }

    public static SourceOrder read(ByteReader in) {
        return new SourceOrder(
                in.readInt(), in.readLong(), in.readLong(), in.readInt(), in.readLong());
    }
}
