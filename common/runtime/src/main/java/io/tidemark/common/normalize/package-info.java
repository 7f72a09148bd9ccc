/**
 * The key index: matches changes by key, so that each carries the row that it replaces.
 *
 * <p>It holds the current row of each key. To <em>normalize</em> a changelog is to give each change
 * its true old row, and to drop repeats. Behind an exact topic that is done already, so the index
 * is <em>dormant</em> until <em>seeds</em>, changes that are read again, must fill it. It is
 * planned all the same, since a plan must be the same at each start, and a reader may start before
 * its topic exists.
 */
@NullMarked
package io.tidemark.common.normalize;

import org.jspecify.annotations.NullMarked;
