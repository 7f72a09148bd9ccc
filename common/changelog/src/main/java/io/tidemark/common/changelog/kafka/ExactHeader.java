package io.tidemark.common.changelog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.script.Token;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * The header by which a writer says that a row is exact: it has its true old image, and is so far
 * in the count of its partition. A reader that has met every number in turn needs no key index. The
 * value is the version, a digest of the key's columns, and the number.
 */
public final class ExactHeader {
    public static final long NONE = -1;
    static final String NAME = "tidemark.exact";

    /** Another version counts as no header. */
    private static final StoredFormat FORMAT = new StoredFormat("exact header", 1);

    private static final int MOST_DIGITS = 18;

    private final byte[] prefix;

    /** A reader with another key may take two rows for one, so it does not see the header. */
    public ExactHeader(TableShape table) {
        String key =
                table.key().stream()
                        .map(table.rowType().getFields()::get)
                        .map(
                                column ->
                                        Token.quote(column.getName())
                                                + " "
                                                + column.getType()
                                                        .copy(true)
                                                        .asSerializableString())
                        .sorted()
                        .collect(joining(", "));
        CRC32 digest = new CRC32();
        digest.update(key.getBytes(UTF_8));
        prefix =
                (FORMAT.version() + HexFormat.of().toHexDigits((int) digest.getValue()))
                        .getBytes(UTF_8);
    }

    public byte[] valueOf(long number) {
        return ArrayUtils.addAll(prefix, Long.toString(number).getBytes(UTF_8));
    }

    /** The record's number, or {@link #NONE}. */
    public long on(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(NAME);
        byte[] value = header == null ? null : header.value();
        if (value == null
                || value.length <= prefix.length
                || value.length > prefix.length + MOST_DIGITS
                || !Arrays.equals(value, 0, prefix.length, prefix, 0, prefix.length)) {
            return NONE;
        }
        long number = 0;
        for (int at = prefix.length; at < value.length; at++) {
            if (value[at] < '0' || value[at] > '9') {
                return NONE;
            }
            number = number * 10 + (value[at] - '0');
        }
        return number;
    }
}
