package io.tidemark.common.connector;

import io.tidemark.common.codec.StoredFormat;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What a sink keeps beside its rows, to show which job made them from which sources.
 *
 * <p>The first digest also covers the output's key, takes a topic by its id, and for bounded input
 * covers the script's queries. A stamp of another version counts as none.
 *
 * @param tables a digest of the job, and of the names of the tables that it read
 * @param databases a digest of the databases in which it found them
 * @param keeps whether that job may have kept rows that its sources no longer have
 */
public record SourceStamp(int tables, int databases, boolean keeps) {
    /** The length of its text. */
    public static final int DIGITS = 18;

    private static final StoredFormat FORMAT = new StoredFormat("source stamp", 1);
    private static final Pattern TEXT = Pattern.compile(FORMAT.version() + "[0-9a-f]{16}[01]");

    /** Hexadecimal digits, of which the first is the version. */
    public String text() {
        HexFormat hex = HexFormat.of();
        return FORMAT.version()
                + hex.toHexDigits(tables)
                + hex.toHexDigits(databases)
                + (keeps ? 1 : 0);
    }

    /** Another version counts as no stamp, since without one nothing is deleted. */
    public static Optional<SourceStamp> parse(String text) {
        return TEXT.matcher(text).matches()
                ? Optional.of(
                        new SourceStamp(
                                HexFormat.fromHexDigits(text, 1, 9),
                                HexFormat.fromHexDigits(text, 9, 17),
                                text.endsWith("1")))
                : Optional.empty();
    }

    public SourceStamp keeping() {
        return new SourceStamp(tables, databases, true);
    }
}
