/** What a script asks of a target, what a table has, and whether the two fit. */
@NullMarked
package io.tidemark.merge.table;

import org.jspecify.annotations.NullMarked;
