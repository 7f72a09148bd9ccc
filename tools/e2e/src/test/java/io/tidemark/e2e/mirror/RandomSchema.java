package io.tidemark.e2e.mirror;

import static java.util.stream.Collectors.joining;

import io.tidemark.e2e.support.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/** Changes the rows and the schema of a database at random. */
final class RandomSchema {
    private static final int MOST_IDS = 300;

    /** How wide a column is, which only grows. */
    private static final List<String> NUMBERS =
            List.of("smallint", "int", "bigint", "decimal(24, 2)");

    private static final List<String> TEXTS = List.of("varchar(3)", "varchar(9)", "varchar(30)");

    enum Edit {
        ADD,
        RENAME,
        WIDEN,
        DROP,
        CREATE,
        TRUNCATE
    }

    private record Field(String name, List<String> types, int width) {}

    private record Sheet(String name, boolean keyed, List<Field> fields) {}

    private final Mirrored mirror;
    private final TestDatabase database;
    private final Random random;
    private final List<Sheet> tables = new ArrayList<>();
    private final List<String> freedNames = new ArrayList<>();
    private final Deque<Edit> deck = new ArrayDeque<>();
    private final Map<Edit, Integer> counts = new EnumMap<>(Edit.class);
    private int names;

    RandomSchema(Mirrored mirror, Random random) throws SQLException {
        this.mirror = mirror;
        this.database = mirror.source;
        this.random = random;
        while (tables.size() < 3) {
            create();
        }
    }

    Map<Edit, Integer> counts() {
        return counts;
    }

    /** Every third table has no key. */
    private void create() throws SQLException {
        Sheet table =
                new Sheet(
                        "t" + tables.size(),
                        tables.size() % 3 != 1,
                        new ArrayList<>(
                                List.of(
                                        new Field("c" + names++, NUMBERS, 0),
                                        new Field("c" + names++, TEXTS, 0))));
        String columns =
                table.fields.stream()
                        .map(field -> ", " + field.name + " " + field.types.get(0))
                        .collect(joining());
        if (table.keyed) {
            database.execute("CREATE TABLE " + table.name + " (id int PRIMARY KEY" + columns + ")");
        } else {
            mirror.createBag(table.name, "id int" + columns);
        }
        tables.add(table);
        write(table, 20);
    }

    private <T> T any(List<T> all) {
        return all.get(random.nextInt(all.size()));
    }

    /** One that only the column's present type holds, or a short one that other rows have too. */
    private String valueOf(Field field) {
        return switch (random.nextInt(4)) {
            case 0 -> "NULL";
            case 1 -> field.types.equals(TEXTS) ? "'a'" : "1";
            default ->
                    field.types.equals(TEXTS)
                            ? "'"
                                    + "xyz".repeat(List.of(1, 3, 10).get(field.width) - 1)
                                    + random.nextInt(100, 103)
                                    + "'"
                            : List.of(
                                                    "3276",
                                                    "214748364",
                                                    "922337203685477580",
                                                    "12345678901234567890.1")
                                            .get(field.width)
                                    + random.nextInt(3);
        };
    }

    void write(int statements) throws SQLException {
        for (int i = 0; i < statements; i++) {
            write(any(tables), 1);
        }
    }

    private void write(Sheet table, int statements) throws SQLException {
        for (int i = 0; i < statements; i++) {
            int id = random.nextInt(table.keyed ? MOST_IDS : MOST_IDS / 30);
            Field field = any(table.fields);
            String insert =
                    "INSERT INTO %s (id, %s) VALUES (%s, %s)"
                            .formatted(table.name, field.name, id, valueOf(field));
            database.execute(
                    switch (random.nextInt(8)) {
                        case 0 -> "DELETE FROM %s WHERE id = %s".formatted(table.name, id);
                        case 1, 2 ->
                                "UPDATE %s SET %s = %s WHERE id %% 7 = %s"
                                        .formatted(table.name, field.name, valueOf(field), id % 7);
                        default ->
                                table.keyed
                                        ? "DELETE FROM %s WHERE id = %s; %s"
                                                .formatted(table.name, id, insert)
                                        : insert;
                    });
        }
    }

    /** Each kind comes once before any comes again. */
    void edit() throws SQLException {
        if (deck.isEmpty()) {
            List<Edit> all = new ArrayList<>(List.of(Edit.values()));
            Collections.shuffle(all, random);
            deck.addAll(all);
        }
        Edit edit = deck.remove();
        counts.merge(edit, 1, Integer::sum);
        Sheet table = any(tables);
        switch (edit) {
            case ADD -> add(table);
            case RENAME -> {
                Field field = any(table.fields);
                replace(
                        table,
                        field,
                        new Field(newName(table), field.types, field.width),
                        next -> "RENAME COLUMN " + field.name + " TO " + next.name);
                freedNames.add(field.name);
            }
            case WIDEN -> {
                Field field = any(table.fields);
                replace(
                        table,
                        field,
                        new Field(
                                field.name,
                                field.types,
                                Math.min(field.width + 1, field.types.size() - 1)),
                        next ->
                                database.pick("ALTER %s TYPE %s", "MODIFY %s %s")
                                        .formatted(next.name, next.types.get(next.width)));
            }
            case DROP -> {
                add(table);
                Field field = table.fields.remove(random.nextInt(table.fields.size() - 1));
                alter(table, "DROP " + field.name);
                freedNames.add(field.name);
            }
            case CREATE -> create();
            case TRUNCATE -> database.execute("TRUNCATE " + table.name);
        }
        write(table, 3);
    }

    private void add(Sheet table) throws SQLException {
        Field field = new Field(newName(table), random.nextBoolean() ? NUMBERS : TEXTS, 0);
        alter(
                table,
                "ADD %s %s DEFAULT %s".formatted(field.name, field.types.get(0), valueOf(field)));
        table.fields.add(field);
    }

    /** Now and then one that another column has had. */
    private String newName(Sheet table) {
        String name =
                freedNames.isEmpty() || random.nextBoolean() ? "c" + names++ : any(freedNames);
        return table.fields.stream().anyMatch(field -> field.name.equals(name))
                ? "c" + names++
                : name;
    }

    private void replace(Sheet table, Field old, Field next, Function<Field, String> change)
            throws SQLException {
        alter(table, change.apply(next));
        table.fields.set(table.fields.indexOf(old), next);
    }

    private void alter(Sheet table, String change) throws SQLException {
        String statement = "ALTER TABLE " + table.name + " " + change;
        System.out.println(statement);
        database.execute(statement);
    }
}
