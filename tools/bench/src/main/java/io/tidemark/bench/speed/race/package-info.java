/** How contestants are run, timed and reported. */
@NullMarked
package io.tidemark.bench.speed.race;

import org.jspecify.annotations.NullMarked;
