/** The event-time clock: kept for each input partition, and carried through shuffles. Internal. */
@NullMarked
package io.tidemark.common.clock;

import org.jspecify.annotations.NullMarked;
