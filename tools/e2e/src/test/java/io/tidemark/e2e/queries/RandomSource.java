package io.tidemark.e2e.queries;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * What a query over the {@link RandomShop} reads. Its SQL is both ours and PostgreSQL's, once the
 * {@code @} before each table is replaced.
 *
 * @param hasOrderIds whether each row is one order
 */
record RandomSource(
        String from, String where, List<String> keys, List<String> values, boolean hasOrderIds) {
    private static final String ORDERS = "@orders o";

    static RandomSource draw(Random random) {
        boolean items = random.nextBoolean();
        boolean customers = random.nextBoolean();
        String from = ORDERS;
        if (items) {
            from =
                    random.nextInt(4) == 0
                            ? "@items i JOIN @orders o ON o.id = i.order_id"
                            : from
                                    + join(random)
                                    + "@items i ON i.order_id = o.id"
                                    + pick(
                                            random,
                                            "",
                                            "",
                                            " AND i.qty <> 1",
                                            " AND i.price < o.total");
        }
        if (customers) {
            from +=
                    join(random)
                            + "@customers c ON c.id = o.customer_id"
                            + pick(random, "", "", " AND c.tier > 0");
        }
        return over(from, items, customers, random);
    }

    static RandomSource orders(Random random) {
        return over(ORDERS, false, false, random);
    }

    private static RandomSource over(String from, boolean items, boolean customers, Random random) {
        List<String> filters =
                new ArrayList<>(
                        List.of(
                                "o.status = 'paid'",
                                "o.total > 50",
                                "o.points IN (1, 2, 3) OR o.status <> 'new'"));
        List<String> keys = new ArrayList<>(List.of("o.status", "MOD(o.points, 3)"));
        List<String> values = new ArrayList<>(List.of("o.total", "o.points"));
        if (items) {
            filters.add("i.qty IS NULL OR i.qty > 2");
            keys.add("i.qty");
            values.addAll(List.of("i.qty", "i.qty * i.price"));
        }
        if (customers) {
            filters.addAll(List.of("c.tier < 2", "c.region IS NULL OR c.region <> 'r1'"));
            keys.addAll(List.of("c.region", "c.tier"));
            values.add("o.points * c.tier");
        }
        Collections.shuffle(keys, random);
        return new RandomSource(
                from,
                random.nextBoolean() ? "" : " WHERE " + pick(random, filters),
                keys.subList(0, random.nextInt(3)),
                values,
                !items);
    }

    private static String join(Random random) {
        return pick(random, " JOIN ", " JOIN ", " LEFT JOIN ");
    }

    boolean isJoin() {
        return !from.equals(ORDERS);
    }

    boolean startsWithOrders() {
        return from.startsWith(ORDERS);
    }

    /** From FROM to the end of WHERE. */
    String sql(String schema) {
        return " FROM " + from.replace("@", schema + ".") + where;
    }

    static String pick(Random random, String... choices) {
        return pick(random, List.of(choices));
    }

    static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
