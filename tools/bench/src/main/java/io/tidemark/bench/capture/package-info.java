/**
 * The benchmarks of capture: a large snapshot and a large transaction by each method, a heal, and
 * large rows.
 *
 * <p>Each figure is one run of a job with its key index, beside a <em>plain read</em>: one
 * streaming query of the same columns, which keeps nothing. The heap is the most that all pools but
 * that of new objects held, so it is an upper bound. The captured table is compared with the
 * database's own count and checksum.
 */
@NullMarked
package io.tidemark.bench.capture;

import org.jspecify.annotations.NullMarked;
