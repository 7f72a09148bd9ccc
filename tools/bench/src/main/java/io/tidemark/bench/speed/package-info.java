/** Tidemark's races against its peers, and the targets that they are held to. */
@NullMarked
package io.tidemark.bench.speed;

import org.jspecify.annotations.NullMarked;
