/** A join of two changelogs that passes their clock and their snapshots on. */
@NullMarked
package io.tidemark.common.join;

import org.jspecify.annotations.NullMarked;
