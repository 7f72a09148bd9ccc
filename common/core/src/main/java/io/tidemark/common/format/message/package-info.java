/** Change messages: the envelopes of Debezium, Canal, Maxwell and GoldenGate, and bare rows. */
@NullMarked
package io.tidemark.common.format.message;

import org.jspecify.annotations.NullMarked;
