/** A paged tree of ordered entries, which answers for any range of them without reading it. */
@NullMarked
package io.tidemark.window.tree;

import org.jspecify.annotations.NullMarked;
