/** The tables of a job as data streams. Each is read once, however many statements use it. */
@NullMarked
package io.tidemark.common.input;

import org.jspecify.annotations.NullMarked;
