package io.tidemark.window.oracle;

import org.jspecify.annotations.Nullable;

/** One message of a source. It may repeat an earlier one, or delete a row that is not there. */
public record Write(int id, @Nullable Reading row, boolean snapshot) {}
