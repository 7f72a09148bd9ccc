package io.tidemark.bench.speed.database;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;

/** A database of tables of orders, each with so many rows, and an empty one for their copies. */
record MirroredTables(Postgres.Scratch source, Postgres.Scratch copy, List<String> names, int rows)
        implements AutoCloseable {
    static final String COLUMNS =
            "id bigint, customer int, status text, total numeric(10, 2), placed timestamp(3), note"
                    + " text";

    static MirroredTables create(Postgres postgres, int count, int rows) throws SQLException {
        MirroredTables tables =
                new MirroredTables(
                        postgres.newDatabase(),
                        postgres.newDatabase(),
                        IntStream.range(0, count).mapToObj(number -> "orders" + number).toList(),
                        rows);
        tables.source.execute(
                tables.each(
                        """
                        CREATE TABLE %%1$s (%s);
                        INSERT INTO %%1$s SELECT n, hashint4(n) >> 12, CASE WHEN mod(n, 10) = 0 THEN 'new' ELSE 'paid' END,
                          abs(mod(hashint4(-n), 90000)) / 100.0, timestamp '2025-01-01' + n * interval '1 s', md5('%%1$s' || n)
                        FROM generate_series(1, %d) n;
                        ALTER TABLE %%1$s ADD PRIMARY KEY (id)
                        """
                                .formatted(COLUMNS, rows),
                        ";"));
        tables.source.execute("VACUUM ANALYZE");
        tables.source.execute("CHECKPOINT");
        return tables;
    }

    /** A text with each table's name in it. */
    String each(String pattern, String separator) {
        return names.stream().map(pattern::formatted).collect(joining(separator));
    }

    /**
     * Zero once the copy has as many rows as its source. Until its last ones have come, this costs
     * next to nothing.
     */
    long unfinished() throws SQLException {
        if (copy.number(
                                "SELECT count(*) FROM pg_class WHERE relkind = 'r' AND relname LIKE"
                                        + " 'orders%'")
                        < names.size()
                || copy.number(
                                "SELECT "
                                        + each(
                                                "(SELECT count(*) FROM %s WHERE id = " + rows + ")",
                                                " + "))
                        < names.size()) {
            return 1;
        }
        return (long) rows * names.size()
                - copy.number("SELECT " + each("(SELECT count(*) FROM %s)", " + "));
    }

    /** How many tables differ from their copies, by the database's own checksums. */
    long different() throws SQLException {
        long different = 0;
        for (String table : names) {
            String checksum = "SELECT sum(hashtext(t::text)) FROM " + table + " t";
            different += source.number(checksum) == copy.number(checksum) ? 0 : 1;
        }
        return different;
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(source, copy);
    }
}
