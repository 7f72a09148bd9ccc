/**
 * The copy of a whole database: many tables in one commit, whose columns follow their source's.
 *
 * <p>A mirror is one target in the ledger, {@code tidemark_mirror_JOB_SOURCE_HASH}. Its tables
 * share a stage, with the columns {@code c0}, {@code c1} and so on.
 */
@NullMarked
package io.tidemark.merge.mirror;

import org.jspecify.annotations.NullMarked;
