/** Brings a sink to the rows of a rebuilt stream, by sending only what differs. */
@NullMarked
package io.tidemark.common.reconcile;

import org.jspecify.annotations.NullMarked;
