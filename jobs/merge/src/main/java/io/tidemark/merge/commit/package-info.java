/**
 * Exactly-once writing. Writers load each checkpoint's changes into a stage table. When the
 * checkpoint completes, one committer merges them into the target and records that in a ledger.
 *
 * <p>The protocol knows no database. What it needs of one is in {@code merge.store}.
 */
@NullMarked
package io.tidemark.merge.commit;

import org.jspecify.annotations.NullMarked;
