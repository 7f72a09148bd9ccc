/**
 * What the commit protocol needs of a database, and the tables that it keeps in each.
 *
 * <p>A table's comment holds its format's version; in ClickHouse, that of its first column does.
 *
 * <ul>
 *   <li>{@code tidemark_commits} is the ledger. It gains a row for each checkpoint with changes. A
 *       row without changes marks a replay, or the first start on a table that has load versions.
 *       The row with {@code load_version} 0 is no commit, and holds the source stamp.
 *   <li>{@code tidemark_writers} has each writer's epoch, and in ClickHouse its session.
 *   <li>{@code tidemark_rejects} has the key {@code tidemark_row} outside ClickHouse. A job adds
 *       that to a table without it, which earlier releases can still write.
 *   <li>{@code tidemark_stage_*} holds uncommitted changes as text, and is dropped when the input
 *       ends. In PostgreSQL, a thousand or more changes for a plain {@code upsert} share one row, a
 *       <em>pack</em>.
 *   <li>{@code tidemark_tombstones_*} has the key ({@code k0}, {@code k1} and so on), {@code
 *       version}, {@code load_version} and {@code deleted_at} of each delete. It is rewritten like
 *       its target at the first NULL key.
 *   <li>{@code tidemark_draft_*} is a bag's archive, until that is whole.
 *   <li>Only in ClickHouse: {@code tidemark_keys_*} has the keys that a commit is working on, and
 *       {@code tidemark_inbox_*} the rows of one large insert. {@code tidemark_shape_*}, {@code
 *       tidemark_copy_*} and {@code tidemark_replaced_*} exist while a table is copied for its
 *       first NULL key.
 * </ul>
 */
@NullMarked
package io.tidemark.merge.store;

import org.jspecify.annotations.NullMarked;
