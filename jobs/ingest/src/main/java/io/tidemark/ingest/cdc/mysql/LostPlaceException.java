package io.tidemark.ingest.cdc.mysql;

/** The log cannot be read from a saved place, which only its stream could tell. */
final class LostPlaceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The cause follows "since". */
    LostPlaceException(String cause) {
        super(cause);
    }
}
