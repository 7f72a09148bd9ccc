package io.tidemark.e2e.random;

import static java.util.stream.Collectors.joining;

import io.tidemark.e2e.random.RandomTable.Column;
import io.tidemark.e2e.random.RandomTable.Layout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Writes to a table. Every statement is valid, so one that fails is the job's doing. */
final class Application {
    private enum Write {
        INSERT,
        UPDATE,
        UPDATE_ALL,
        ROLLBACK,
        DELETE,
        DELETE_AND_INSERT,
        CHANGE_KEY,
        SWAP_KEYS,
        SHIFT_KEYS,
        CHANGE_LETTER_CASE
    }

    private static final int KEYS = 60;

    /** Holds a row for a moment while it swaps keys with another. */
    private static final int SPARE_KEY = KEYS;

    private final RandomTable table;
    private final Random random;
    private final List<Integer> used = new ArrayList<>();
    private final List<Integer> free = new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());
    private int writes;

    Application(RandomTable table) {
        this.table = table;
        this.random = RandomTable.randomOf(-table.seed);
    }

    void fill() throws SQLException {
        for (int i = 0; i < KEYS / 3; i++) {
            write(Write.INSERT);
        }
    }

    void writeAny() throws SQLException {
        List<Write> kinds = kinds();
        write(kinds.get(random.nextInt(kinds.size())));
    }

    /** Each kind of write twice, in any order. The update of all rows is first, to hide no loss. */
    void writeEach() throws SQLException {
        List<Write> kinds = new ArrayList<>(kinds());
        if (kinds.remove(Write.UPDATE_ALL)) {
            write(Write.UPDATE_ALL);
        }
        kinds.addAll(List.copyOf(kinds));
        Collections.shuffle(kinds, random);
        for (Write kind : kinds) {
            write(kind);
        }
    }

    private List<Write> kinds() {
        if (table.seesEveryWrite) {
            return List.of(Write.values());
        }
        return table.method.equals("id")
                ? List.of(Write.INSERT)
                : List.of(Write.INSERT, Write.UPDATE, Write.UPDATE_ALL);
    }

    private void write(Write kind) throws SQLException {
        writes++;
        Collections.shuffle(used, random);
        Collections.shuffle(free, random);
        String sql = statements(used.size() < 5 ? Write.INSERT : kind);
        try {
            table.source.write(sql);
        } catch (SQLException e) {
            table.source.write("ROLLBACK");
            throw new SQLException(e.getMessage() + " in " + sql, e);
        }
    }

    private String statements(Write kind) {
        return switch (kind) {
            case INSERT -> free.isEmpty() ? "SELECT 1" : insert(takeFreeKey());
            case UPDATE -> update(values(30), is(used.get(0)));
            case UPDATE_ALL -> update(Map.of("n", "n + 1"), "true");
            case ROLLBACK -> "BEGIN; " + update(values(30), is(used.get(0))) + "; ROLLBACK";
            case DELETE -> delete(releaseKey());
            case DELETE_AND_INSERT -> transaction(delete(used.get(0)), insert(used.get(0)));
            case CHANGE_KEY -> move(releaseKey(), takeFreeKey());
            case SWAP_KEYS -> rotate(used.subList(0, 2));
            case SHIFT_KEYS -> rotate(used.stream().sorted().limit(12).toList());
            // To MySQL the key is still the same, and so it is still found.
            case CHANGE_LETTER_CASE ->
                    table.key.get(0).equals(KeyType.TEXT) && !table.source.isPostgres()
                            ? update(Map.of("k0", "upper(k0)"), is(used.get(0)))
                            : update(values(100), is(used.get(0)));
        };
    }

    private int takeFreeKey() {
        used.add(free.remove(0));
        return used.get(used.size() - 1);
    }

    private int releaseKey() {
        free.add(used.remove(0));
        return free.get(free.size() - 1);
    }

    /** Gives each row the key of the next, and the last row that of the first. */
    private String rotate(List<Integer> keys) {
        int count = keys.size();
        if (table.deferrable) {
            Map<String, String> next = new LinkedHashMap<>();
            for (String column : table.keyNames()) {
                IntFunction<String> branch =
                        i ->
                                "WHEN %s THEN %s"
                                        .formatted(
                                                is(keys.get(i)),
                                                key(keys.get((i + 1) % count)).get(column));
                next.put(
                        column,
                        IntStream.range(0, count)
                                .mapToObj(branch)
                                .collect(joining(" ", "CASE ", " END")));
            }
            return update(next, keys.stream().map(this::is).collect(joining(" OR ")));
        }
        List<String> moves = new ArrayList<>(List.of(move(keys.get(count - 1), SPARE_KEY)));
        for (int i = count - 2; i >= 0; i--) {
            moves.add(move(keys.get(i), keys.get(i + 1)));
        }
        moves.add(move(SPARE_KEY, keys.get(0)));
        return transaction(moves.toArray(String[]::new));
    }

    private String move(int from, int to) {
        return update(key(to), is(from));
    }

    private String insert(int key) {
        Map<String, String> row = key(key);
        row.putAll(values(100));
        if (table.hasCursor()) {
            row.put("watched", cursor());
        }
        return "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                        table.layout == Layout.PARENT && key % 2 == 1
                                ? table.family().get(1)
                                : table.name,
                        String.join(", ", row.keySet()),
                        String.join(", ", row.values()));
    }

    private String update(Map<String, String> values, String condition) {
        return "UPDATE %s SET %s%s WHERE %s"
                .formatted(
                        table.name,
                        equations(values, ", "),
                        table.hasCursor() && !table.method.equals("id")
                                ? ", watched = " + cursor()
                                : "",
                        condition);
    }

    private String delete(int key) {
        return "DELETE FROM " + table.name + " WHERE " + is(key);
    }

    private static String transaction(String... statements) {
        return "BEGIN; " + String.join("; ", statements) + "; COMMIT";
    }

    private String cursor() {
        return switch (table.method) {
            case "timestamp" -> "current_timestamp(6)";
            case "flag" -> "1";
            default -> String.valueOf(writes);
        };
    }

    /** New values for this percentage of the columns. */
    private Map<String, String> values(int percent) {
        Map<String, String> values = new LinkedHashMap<>(Map.of("n", String.valueOf(writes)));
        for (Column column : table.columns) {
            if (random.nextInt(100) < percent) {
                values.put(
                        table.source.quote(column.name()),
                        column.nullable() && random.nextInt(5) == 0
                                ? "NULL"
                                : column.type().anyLiteral(random));
            }
        }
        return values;
    }

    /** In a key of several columns, only the last tells all rows apart. */
    private Map<String, String> key(int number) {
        Map<String, String> key = new LinkedHashMap<>();
        int last = table.key.size() - 1;
        for (int i = 0; i <= last; i++) {
            key.put(
                    table.keyNames().get(i),
                    table.key.get(i).literal().apply(i == last ? number : number % (3 + i)));
        }
        return key;
    }

    private String is(int key) {
        return equations(key(key), " AND ");
    }

    private static String equations(Map<String, String> values, String separator) {
        return values.entrySet().stream()
                .map(value -> value.getKey() + " = " + value.getValue())
                .collect(joining(separator));
    }
}
