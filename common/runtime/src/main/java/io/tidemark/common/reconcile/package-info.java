/**
 * Compares a reading of a table with what was sent before, and sends the difference in steps.
 *
 * <p>Heals, audits and repairs all use the one {@code Reconciler}. Its digests are stored in pages,
 * so a pass in key order costs one read of state for many rows. The sweep goes in steps, so that
 * checkpoints pass.
 */
@NullMarked
package io.tidemark.common.reconcile;

import org.jspecify.annotations.NullMarked;
