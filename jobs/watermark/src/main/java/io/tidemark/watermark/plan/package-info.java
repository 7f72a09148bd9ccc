/** Plans a stream without a window. */
@NullMarked
package io.tidemark.watermark.plan;

import org.jspecify.annotations.NullMarked;
