package io.tidemark.common.metrics;

/** The names of a captured table's metrics, which {@code status} reads. */
public final class CaptureMetrics {
    /** Their group, whose value is the declared table's name. */
    public static final String GROUP = "table";

    public static final String HEALS = "heals";
    public static final String AUDITS = "audits";
    public static final String MENDED = "rowsMended";

    /** Only for a method that should have seen those changes itself. */
    public static final String MENDED_BY_AUDIT = "rowsMissed";

    public static final String RUNNING = "scansRunning";
    public static final String SCANNED = "scanRowsRead";
    public static final String EXPECTED = "scanRowsExpected";

    /** A text that follows "since". It is that of the last scan while none runs. */
    public static final String CAUSE = "scanCause";

    public static final String STOPPED = "tableStopped";
    public static final String STOP_CAUSE = "stopCause";

    private CaptureMetrics() {}
}
