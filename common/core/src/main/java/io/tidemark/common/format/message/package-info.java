/**
 * Change messages: the envelopes of Debezium, Canal, Maxwell and GoldenGate, and bare rows.
 *
 * <p>An <em>envelope</em> is the fields in which a CDC tool wraps a change's images. A message
 * without one is a <em>bare row</em>.
 *
 * <p>{@code MessageReader} builds a JSON tree, detects the envelope and words every error. The
 * usual message needs no tree: {@code FlatDebeziumReader} and {@code OwnMessageReader} are faster,
 * and give up at anything unusual. Fuzz tests hold all three to the same result.
 */
@NullMarked
package io.tidemark.common.format.message;

import org.jspecify.annotations.NullMarked;
