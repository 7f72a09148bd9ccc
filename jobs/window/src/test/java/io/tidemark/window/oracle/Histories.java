package io.tidemark.window.oracle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Random messages of a source: a snapshot, and then rows that are late, change, go and repeat. */
public final class Histories {
    private Histories() {}

    public static List<Write> random(Statement.Cut cut, int length, Random random) {
        // Each history has its own habits, so that some are dense, some sparse and some very late.
        int pace = 1 + random.nextInt(12);
        int lateness = 1 + random.nextInt(random.nextBoolean() ? 5 : 40);
        int places = 1 + random.nextInt(2);
        int moodiness = 1 + random.nextInt(10);
        int snapshotRows = random.nextInt(3) * random.nextInt(6);
        boolean hasStates = cut == Statement.Cut.STATE || cut == Statement.Cut.EVENT;
        List<Write> writes = new ArrayList<>();
        Map<Integer, Reading> rows = new HashMap<>();
        int ids = 0;
        int tick = 0;
        int state = 0;
        while (writes.size() < length) {
            boolean snapshot = writes.size() < snapshotRows;
            int dice = snapshot || ids == 0 ? 99 : random.nextInt(100);
            int id = dice < 45 ? ids - 1 - random.nextInt(Math.min(ids, 2 * lateness)) : ids++;
            tick += random.nextInt(pace) == 0 ? 1 + random.nextInt(3) * random.nextInt(3) : 0;
            state = random.nextInt(moodiness) == 0 ? random.nextInt(4) : state;
            long timeMs =
                    cut.firstMs()
                            + cut.tickMs()
                                    * (tick
                                            - (snapshot || random.nextInt(3) == 0
                                                    ? random.nextInt(lateness)
                                                    : 0));
            Reading old = rows.get(id);
            boolean stays = old != null && dice >= 30;
            Reading row =
                    dice < 15
                            ? null
                            : dice < 20
                                    ? old
                                    : new Reading(
                                            id,
                                            stays ? old.timeMs() : timeMs,
                                            stays ? old.place() : random.nextInt(places),
                                            random.nextInt(8) == 0 ? null : random.nextInt(12) - 2,
                                            !hasStates || random.nextInt(12) == 0 ? null : state);
            rows.put(id, row);
            writes.add(new Write(id, row, snapshot));
        }
        return writes;
    }
}
