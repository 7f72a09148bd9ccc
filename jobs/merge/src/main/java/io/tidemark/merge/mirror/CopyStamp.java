package io.tidemark.merge.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.merge.table.TargetLayout;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The comment of a mirror's table, which says whose copy it is.
 *
 * @param origin a digest of the source's server, database and schema
 * @param lineage a digest of that of its definition, as the source has named it
 * @param load with the revision, which definition of that lineage it has
 * @param keeps whether it may have rows that were kept on purpose after their source had lost them
 */
record CopyStamp(String origin, String lineage, int load, int revision, boolean keeps) {
    private static final StoredFormat FORMAT = new StoredFormat("copy stamp", 1);
    private static final Pattern COMMENT =
            Pattern.compile(
                    TargetLayout.COPIED
                            + ", format (\\d{1,9}), from ([0-9a-f]{16}), at"
                            + " ([0-9a-f]{16})/(\\d{1,9})/(\\d{1,9})(, keeps rows)?");

    static CopyStamp of(MirrorTable table, boolean keeps) {
        MirrorTable.Load load = table.load();
        return new CopyStamp(
                digest(load.origins().isEmpty() ? "" : load.origins().get(0)),
                digest(load.writtenLineage()),
                load.number(),
                table.revision(),
                keeps || load.purged());
    }

    static Optional<CopyStamp> in(String comment) {
        Matcher parts = COMMENT.matcher(comment);
        if (!parts.matches()) {
            return Optional.empty();
        }
        FORMAT.check(Long.parseLong(parts.group(1)));
        return Optional.of(
                new CopyStamp(
                        parts.group(2),
                        parts.group(3),
                        Integer.parseInt(parts.group(4)),
                        Integer.parseInt(parts.group(5)),
                        parts.group(6) != null));
    }

    static String digest(String text) {
        return HexFormat.of().toHexDigits(Reconciler.digest(text.getBytes(UTF_8)));
    }

    boolean isOf(MirrorTable.Load load) {
        return load.origins().stream().map(CopyStamp::digest).anyMatch(origin::equals);
    }

    boolean isAheadOf(CopyStamp other) {
        return lineage.equals(other.lineage)
                && (load > other.load || (load == other.load && revision > other.revision));
    }

    CopyStamp keeping() {
        return new CopyStamp(origin, lineage, load, revision, true);
    }

    String comment() {
        return "%s, format %s, from %s, at %s/%s/%s%s"
                .formatted(
                        TargetLayout.COPIED,
                        FORMAT.version(),
                        origin,
                        lineage,
                        load,
                        revision,
                        keeps ? ", keeps rows" : "");
    }
}
