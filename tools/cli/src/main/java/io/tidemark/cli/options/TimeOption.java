package io.tidemark.cli.options;

import io.tidemark.common.error.ScriptException;
import java.time.Duration;
import org.apache.flink.util.TimeUtils;

/** The value of an option that is a length of time. */
public final class TimeOption {
    private TimeOption() {}

    public static Duration read(String option, String value) {
        try {
            return TimeUtils.parseDuration(value);
        } catch (IllegalArgumentException e) {
            throw new ScriptException(
                    "%s cannot be '%s'. Write a length of time, such as '90 s' or '20 min'."
                            .formatted(option, value));
        }
    }
}
