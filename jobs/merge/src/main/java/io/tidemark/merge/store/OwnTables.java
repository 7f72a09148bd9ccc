package io.tidemark.merge.store;

import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.merge.table.Membership;
import io.tidemark.merge.table.MergeTarget;

/**
 * The names of what we keep beside a target, in its schema. Each table has its format's version in
 * a comment.
 *
 * @param target with its schema
 * @param stageOwner the target's name, or that of the mirror whose stage it shares
 */
public record OwnTables(TableName target, String writer, String stageOwner) {
    /** The format of all these tables but the stage. */
    public static final StoredFormat FORMAT = new StoredFormat("table layout", 1);

    public static final StoredFormat STAGE_FORMAT = new StoredFormat("stage layout", 2);

    private static final String COMMENT = "tidemark format ";

    public static OwnTables of(TableName found, MergeTarget target) {
        Membership membership = target.membership();
        return new OwnTables(
                found, target.writer(), membership == null ? found.table() : membership.mirror());
    }

    public static String comment(StoredFormat format) {
        return COMMENT + format.version();
    }

    /** Refuses a table of a version that this release does not read. */
    public static void checkComment(String comment, StoredFormat format) {
        if (comment.matches(COMMENT + "\\d{1,9}")) {
            format.check(Long.parseLong(comment.substring(COMMENT.length())));
        }
    }

    public TableName ledger() {
        return target.sibling("tidemark_commits");
    }

    public TableName writers() {
        return target.sibling("tidemark_writers");
    }

    public TableName rejects() {
        return target.sibling("tidemark_rejects");
    }

    /** Only a mirror has it. */
    public TableName stops() {
        return target.sibling("tidemark_stops");
    }

    public TableName stage() {
        return target.sibling(ResourceNames.of("stage", writer, stageOwner));
    }

    /** One for all writers of the target. */
    public TableName tombstones() {
        return target.sibling(ResourceNames.of("tombstones", target.table()));
    }

    /** Only ClickHouse has it. */
    public TableName keys() {
        return target.sibling(ResourceNames.of("keys", target.table()));
    }

    public TableName currentView() {
        return target.sibling(target.table() + "_current");
    }
}
