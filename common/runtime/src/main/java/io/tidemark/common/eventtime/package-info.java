/**
 * Event time: each split's clock, idleness and drift, and watermarks that pass through shuffles.
 */
@NullMarked
package io.tidemark.common.eventtime;

import org.jspecify.annotations.NullMarked;
