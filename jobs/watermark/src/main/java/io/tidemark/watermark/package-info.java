/** The watermark job. Internal, apart from the name of its main class. */
@NullMarked
package io.tidemark.watermark;

import org.jspecify.annotations.NullMarked;
