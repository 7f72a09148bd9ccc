package io.tidemark.common.sql;

import io.tidemark.common.syntax.TimeBucket;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInference;
import org.jspecify.annotations.Nullable;

/**
 * {@code date_trunc} or {@code time_bucket} as a scalar. It is public for Flink's generated code.
 */
public final class TimeBucketFunction extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final ZoneId zone;
    private final HashMap<String, TimeBucket> periods = new HashMap<>();

    TimeBucketFunction(String name, ZoneId zone) {
        this.name = name;
        this.zone = zone;
    }

    public @Nullable LocalDateTime eval(String period, @Nullable LocalDateTime time) {
        return time == null ? null : periodsOf(period).floor(time);
    }

    public @Nullable LocalDateTime eval(String period, @Nullable LocalDate day) {
        return day == null ? null : eval(period, day.atStartOfDay());
    }

    public @Nullable Instant eval(String period, @Nullable Instant time) {
        return time == null ? null : periodsOf(period).floor(time, zone);
    }

    private TimeBucket periodsOf(String period) {
        return periods.computeIfAbsent(period, text -> TimeBucket.of(name, text).orElseThrow());
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
        return TypeInference.newBuilder().outputTypeStrategy(this::resultType).build();
    }

    private Optional<DataType> resultType(CallContext call) {
        List<DataType> arguments = call.getArgumentDataTypes();
        if (arguments.size() != 2
                || !call.isArgumentLiteral(0)
                || call.getArgumentValue(0, String.class)
                        .flatMap(period -> TimeBucket.of(name, period))
                        .isEmpty()) {
            throw new ValidationException(TimeBucket.usage(name));
        }
        return switch (arguments.get(1).getLogicalType().getTypeRoot()) {
            case DATE, TIMESTAMP_WITHOUT_TIME_ZONE -> Optional.of(DataTypes.TIMESTAMP(3));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Optional.of(DataTypes.TIMESTAMP_LTZ(3));
            default -> throw new ValidationException(TimeBucket.usage(name));
        };
    }
}
