/** The benchmark of merge: one large checkpoint, and small commits into a large table. */
@NullMarked
package io.tidemark.bench.merge;

import org.jspecify.annotations.NullMarked;
