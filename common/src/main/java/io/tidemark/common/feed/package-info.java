/**
 * The tables of a job as data streams. Each is read once, however many statements use it. Internal.
 */
@NullMarked
package io.tidemark.common.feed;

import org.jspecify.annotations.NullMarked;
