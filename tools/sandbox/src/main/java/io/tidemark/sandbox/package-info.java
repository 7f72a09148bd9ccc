/** Real servers on loopback, for the demo, for trying scripts and for tests. */
@NullMarked
package io.tidemark.sandbox;

import org.jspecify.annotations.NullMarked;
