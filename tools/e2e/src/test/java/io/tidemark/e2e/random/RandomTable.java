package io.tidemark.e2e.random;

import static java.util.stream.Collectors.joining;

import io.tidemark.e2e.support.CaptureJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An ordinary table, and how it is captured. Its seed decides all of that. */
final class RandomTable {
    enum Layout {
        PLAIN,
        PARTITIONED,
        /** Half of its rows are in a table that inherits from it. */
        PARENT,
        CHILD,
        /** Unlogged on PostgreSQL, and MyISAM on MySQL. */
        NOT_DURABLE
    }

    /** The job's user owns the table, so only a forced policy binds it. */
    enum Policy {
        NONE,
        FOR_OTHERS,
        FORCED
    }

    /** A column that the application writes. */
    record Column(String name, ColumnType type, boolean nullable, String attributes) {}

    /** A column of the script. */
    record Declared(String name, String stored, String type) {}

    final long seed;
    final Source source;
    final String name;
    final String method;

    /** Without comparisons a cursor sees only some kinds of write, and only those are made. */
    final boolean seesEveryWrite;

    final List<KeyType> key = new ArrayList<>();
    final List<Column> columns = new ArrayList<>();
    final List<Declared> declared = new ArrayList<>();
    final Layout layout;
    final boolean deferrable;

    private final Random random;
    private final boolean hasPrimaryKey;
    private final Policy policy;
    private final boolean logsWholeRows;
    private final String generated;
    private final boolean declaresGenerated;
    private final String deferral;
    private final boolean hadAnotherColumn;

    RandomTable(long seed, Source source) {
        this.seed = seed;
        this.source = source;
        this.name = "t" + seed;
        this.random = randomOf(seed);
        boolean postgres = source.isPostgres();
        method =
                oneOf(
                        "log",
                        "log",
                        "log",
                        "log",
                        "trigger",
                        "trigger",
                        "timestamp",
                        "id",
                        "version",
                        "flag");
        seesEveryWrite = !hasCursor() || percent(70);
        hasPrimaryKey = percent(98);
        deferrable = postgres && percent(35);
        deferral = deferrable ? oneOf(" DEFERRABLE", " DEFERRABLE INITIALLY DEFERRED") : "";
        layout =
                percent(55)
                        ? Layout.PLAIN
                        : percent(10)
                                ? Layout.NOT_DURABLE
                                : postgres && percent(45)
                                        ? oneOf(Layout.PARENT, Layout.CHILD)
                                        : Layout.PARTITIONED;
        policy = postgres && percent(20) ? oneOf(Policy.FOR_OTHERS, Policy.FORCED) : Policy.NONE;
        boolean wholeRows = postgres && percent(method.equals("log") && deferrable ? 92 : 20);
        generated =
                percent(65)
                        ? ""
                        : source.hasVirtualColumns() ? oneOf("STORED", "VIRTUAL") : "STORED";
        // With a virtual column, that identity is refused until it is the default one.
        logsWholeRows = wholeRows && (deferrable || !generated.equals("VIRTUAL"));
        declaresGenerated = !generated.isEmpty() && percent(35);
        hadAnotherColumn = percent(20);
        do {
            addKeyColumn(
                    percent(35) ? KeyType.INT : oneOf(postgres ? KeyType.POSTGRES : KeyType.MYSQL));
        } while (key.size() < 3 && percent(30));
        declared.add(new Declared("n", "int", "INT"));
        for (int left = random.nextInt(3, 12); left > 0; left--) {
            addColumn(oneOf(postgres ? ColumnType.POSTGRES : ColumnType.MYSQL));
        }
        if (declaresGenerated) {
            declared.add(new Declared("twice", "int", "INT"));
        }
    }

    /** The first numbers of Random are alike for seeds that are close. */
    static Random randomOf(long seed) {
        return new Random(new SplittableRandom(seed).nextLong());
    }

    private void addKeyColumn(KeyType type) {
        declared.add(new Declared("k" + key.size(), type.stored(), type.declared()));
        key.add(type);
    }

    private void addColumn(ColumnType type) {
        String columnName = oneOf("c", "c", "c", "Mixed Case ") + columns.size();
        boolean nullable = percent(70);
        String fallback = type.literals().get(0);
        boolean takesDefault =
                source.isPostgres() || !type.stored().matches(".*text|blob|json|point|geometry");
        columns.add(
                new Column(
                        columnName,
                        type,
                        nullable,
                        (nullable ? " NULL" : " NOT NULL")
                                + (takesDefault && percent(30) ? " DEFAULT " + fallback : "")
                                + (!source.isPostgres() && percent(5) ? " INVISIBLE" : "")));
        if (!type.declared().isEmpty() && percent(90)) {
            declared.add(new Declared(columnName, type.stored(), type.declared()));
        }
    }

    boolean hasCursor() {
        return !method.equals("log") && !method.equals("trigger");
    }

    /** Whether it has this obstacle, and its method is one that the obstacle can stop. */
    boolean has(Obstacle obstacle) {
        boolean readsWal = source.isPostgres() && method.equals("log");
        return switch (obstacle) {
            case NO_PRIMARY_KEY -> !hasPrimaryKey;
            case ROW_SECURITY -> policy == Policy.FORCED;
            case CHILD_TABLE -> layout == Layout.PARENT && !hasCursor();
            case UNLOGGED -> layout == Layout.NOT_DURABLE && source.isPostgres() && !hasCursor();
            case MYISAM ->
                    layout == Layout.NOT_DURABLE
                            && !source.isPostgres()
                            && method.equals("trigger");
            case PARTIAL_ROWS_IN_LOG -> readsWal && deferrable && !logsWholeRows;
            case DEFERRABLE_KEY_OF_PARTITIONS ->
                    readsWal && deferrable && layout == Layout.PARTITIONED;
            case VIRTUAL_COLUMN -> readsWal && deferrable && generated.equals("VIRTUAL");
            case GENERATED_COLUMN_BEFORE_18 ->
                    readsWal && declaresGenerated && !source.hasVirtualColumns();
        };
    }

    List<String> keyNames() {
        return IntStream.range(0, key.size()).mapToObj(i -> "k" + i).toList();
    }

    /** The tables that hold its rows or its columns, with itself first. */
    List<String> family() {
        int relatives =
                switch (layout) {
                    case PARTITIONED -> source.isPostgres() ? 2 : 0;
                    case PARENT, CHILD -> 1;
                    default -> 0;
                };
        return Stream.concat(
                        Stream.of(name),
                        IntStream.range(0, relatives).mapToObj(i -> name + "_" + i))
                .toList();
    }

    /** The statements that create it. */
    String definition() {
        List<String> parts = new ArrayList<>();
        if (hadAnotherColumn) {
            parts.add("gone int");
        }
        IntStream.range(0, key.size())
                .forEach(i -> parts.add("k" + i + " " + key.get(i).stored() + " NOT NULL"));
        parts.add("n int");
        if (!generated.isEmpty()) {
            parts.add("twice int GENERATED ALWAYS AS (n * 2) " + generated);
        }
        columns.forEach(
                column ->
                        parts.add(
                                source.quote(column.name())
                                        + " "
                                        + column.type().stored()
                                        + column.attributes()));
        if (hasCursor()) {
            parts.add("watched " + (method.equals("timestamp") ? "timestamp(6) NULL" : "bigint"));
        }
        String primaryKey =
                hasPrimaryKey
                        ? "PRIMARY KEY (" + String.join(", ", keyNames()) + ")" + deferral
                        : "CHECK (n >= 0)";
        String sql =
                (source.isPostgres() ? postgresLayout() : mySqlLayout())
                        .formatted(name, String.join(", ", parts), primaryKey);
        if (hadAnotherColumn) {
            sql += "; ALTER TABLE " + name + (layout == Layout.CHILD ? "_0" : "") + " DROP gone";
        }
        return source.isPostgres() ? sql + postgresSettings() : sql;
    }

    private String postgresLayout() {
        return switch (layout) {
            case PLAIN -> "CREATE TABLE %s (%s, %s)";
            case NOT_DURABLE -> "CREATE UNLOGGED TABLE %s (%s, %s)";
            case PARENT ->
                    "CREATE TABLE %s (%s, %s); CREATE TABLE %1$s_0 (more int, %3$s) INHERITS"
                            + " (%1$s)";
            case CHILD -> "CREATE TABLE %1$s_0 (%2$s); CREATE TABLE %1$s (%3$s) INHERITS (%1$s_0)";
            case PARTITIONED ->
                    """
                    CREATE TABLE %s (%s, %s) PARTITION BY HASH (k0);
                    CREATE TABLE %1$s_0 PARTITION OF %1$s FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                    CREATE TABLE %1$s_1 PARTITION OF %1$s FOR VALUES WITH (MODULUS 2, REMAINDER 1)\
                    """;
        };
    }

    private String mySqlLayout() {
        boolean spatial = columns.stream().anyMatch(column -> column.type().declared().isEmpty());
        return "CREATE TABLE %s (%s, %s)"
                + switch (layout) {
                    case NOT_DURABLE -> " ENGINE = MyISAM";
                    // MySQL partitions no table that has a geometry.
                    case PARTITIONED -> spatial ? "" : " PARTITION BY KEY (k0) PARTITIONS 3";
                    default -> "";
                };
    }

    private String postgresSettings() {
        StringBuilder sql = new StringBuilder();
        for (String table : family()) {
            sql.append(
                    "; ALTER TABLE %s OWNER TO %s; GRANT ALL ON %1$s TO %s"
                            .formatted(table, source.jobUser(), source.applicationUser()));
            if (logsWholeRows) {
                sql.append("; ALTER TABLE %s REPLICA IDENTITY FULL".formatted(table));
            }
        }
        if (policy != Policy.NONE) {
            sql.append(
                    "; ALTER TABLE %s ENABLE ROW LEVEL SECURITY; CREATE POLICY even ON %1$s USING (n %% 2 = 0)"
                            .formatted(name));
        }
        if (policy == Policy.FORCED) {
            sql.append("; ALTER TABLE %s FORCE ROW LEVEL SECURITY".formatted(name));
        }
        return sql.toString();
    }

    /** The statements that copy it into a table of the same name. */
    String script(String targetOptions) {
        String shape =
                declared.stream()
                        .map(column -> "`" + column.name() + "` " + column.type())
                        .collect(
                                joining(
                                        ", ",
                                        "(",
                                        ", PRIMARY KEY ("
                                                + String.join(", ", keyNames())
                                                + ") NOT ENFORCED)"));
        String cursor =
                CaptureJob.options(
                        "cursor-column=watched",
                        "compare-interval=" + (seesEveryWrite ? "2 s" : "0 s"));
        return """
        CREATE TABLE %s %s WITH (%s, 'method' = '%s'%s);
        CREATE TABLE %1$s_copy %2$s WITH (%s);
        INSERT INTO %1$s_copy SELECT * FROM %1$s;
        """
                .formatted(
                        name,
                        shape,
                        source.options(name),
                        method,
                        hasCursor() ? cursor : "",
                        targetOptions);
    }

    private boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public String toString() {
        return "seed " + seed + ", " + source + ", by " + method;
    }
}
