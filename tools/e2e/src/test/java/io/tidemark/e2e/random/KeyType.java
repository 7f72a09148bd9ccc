package io.tidemark.e2e.random;

import java.time.LocalDate;
import java.util.List;
import java.util.function.IntFunction;

/** The type of a key column, with a distinct literal for each number from 0 to 999. */
record KeyType(String stored, String declared, IntFunction<String> literal) {
    static final KeyType INT = new KeyType("int", "INT", String::valueOf);

    static final KeyType TEXT =
            new KeyType(
                    "varchar(20)",
                    "STRING",
                    n -> "'" + List.of("a", "B", "é''", "北 ").get(n % 4) + n + "'");

    private static final KeyType BIGINT =
            new KeyType("bigint", "BIGINT", n -> String.valueOf((n - 20) * 9_007_199_254_740_993L));

    private static final KeyType DECIMAL =
            new KeyType("decimal(20, 1)", "DECIMAL(20, 1)", n -> "9007199254740" + n + ".5");

    private static final KeyType DATE =
            new KeyType("date", "DATE", n -> "DATE '" + LocalDate.EPOCH.plusDays(n - 9) + "'");

    static final List<KeyType> POSTGRES =
            List.of(
                    INT,
                    BIGINT,
                    TEXT,
                    DECIMAL,
                    DATE,
                    new KeyType("char(6)", "STRING", n -> "'c" + n + "'"),
                    new KeyType("uuid", "STRING", n -> "md5('" + n + "')::uuid"),
                    new KeyType("bytea", "BYTES", n -> "'\\x%04x'::bytea".formatted(n * 61)),
                    new KeyType("timestamp", "TIMESTAMP(6)", n -> time(n) + "::timestamp"),
                    new KeyType("timestamptz", "TIMESTAMP_LTZ(6)", n -> time(n) + "::timestamptz"));

    static final List<KeyType> MYSQL =
            List.of(
                    INT,
                    BIGINT,
                    TEXT,
                    DECIMAL,
                    DATE,
                    new KeyType(
                            "bigint unsigned",
                            "DECIMAL(20, 0)",
                            "18446744073709550%03d"::formatted),
                    new KeyType("char(36)", "STRING", n -> "md5('" + n + "')"),
                    new KeyType("binary(16)", "BYTES", n -> "unhex(md5('" + n + "'))"),
                    new KeyType("datetime(6)", "TIMESTAMP(6)", KeyType::time),
                    new KeyType("timestamp(6)", "TIMESTAMP_LTZ(6)", KeyType::time));

    private static String time(int n) {
        return "'2024-01-01 08:00:0%d.%06d'".formatted(n % 10, n);
    }
}
