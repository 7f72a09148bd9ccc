/** Brings a sink to the rows of a table that is read again, or of a stream that is rebuilt. */
@NullMarked
package io.tidemark.common.reconcile.sink;

import org.jspecify.annotations.NullMarked;
