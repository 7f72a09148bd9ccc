/**
 * A join of two changelogs that passes their clock and their snapshots on.
 *
 * <p>Flink plans the join, and we run it. Flink's own operator passes none of our watermarks,
 * cannot forget its rows for a rebuild, and reads state for each change. A key with many rows keeps
 * them in logs that are only appended to.
 */
@NullMarked
package io.tidemark.common.join;

import org.jspecify.annotations.NullMarked;
