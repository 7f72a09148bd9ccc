/**
 * Keeps windows right under late rows, updates and deletes. Plain Java: an operator supplies state
 * and timers. To <em>fire</em> a shard is to emit how its windows differ from those last emitted.
 *
 * <p>A window is a range of rows. Each partition's rows stand in order in a {@code Tree}, whose
 * nodes keep a {@code Summary} of all aggregates, and a {@code WindowKind} cuts that order into
 * windows. A tumbling window has a tree of its own. Either is a <em>shard</em>, the unit of state.
 *
 * <p>Changes are buffered: each is appended to a leaf's log, and every 400 ms the changed shards
 * fire. Values across rows come ahead of the windows: {@code PreviousRows} gives each row its step,
 * so that {@code delta} is a plain sum. {@code EarlyFiring} has a second set of timers, which a
 * busy stream does without.
 *
 * <p>Behind the horizon, a session, state or event window that never ends keeps only a summary of
 * its rows, unless it has {@code count(DISTINCT)}, {@code percentile} or {@code mode}.
 */
@NullMarked
package io.tidemark.window.engine;

import org.jspecify.annotations.NullMarked;
