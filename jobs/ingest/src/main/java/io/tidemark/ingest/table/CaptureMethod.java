package io.tidemark.ingest.table;

import java.util.Locale;

/** How changes are found. */
public enum CaptureMethod {
    LOG,
    TRIGGER,
    TIMESTAMP,
    ID,
    VERSION,
    FLAG;

    public boolean watchesColumn() {
        return this != LOG && this != TRIGGER;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
