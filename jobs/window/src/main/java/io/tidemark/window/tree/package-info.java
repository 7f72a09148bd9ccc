/** A paged B-tree of ordered entries, which aggregates any range from its nodes' summaries. */
@NullMarked
package io.tidemark.window.tree;

import org.jspecify.annotations.NullMarked;
