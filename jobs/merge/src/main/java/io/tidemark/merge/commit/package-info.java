/**
 * Exactly-once writing. Writers load each checkpoint's changes into a stage table. When the
 * checkpoint completes, one committer merges them into the target and records that in a ledger.
 */
@NullMarked
package io.tidemark.merge.commit;

import org.jspecify.annotations.NullMarked;
