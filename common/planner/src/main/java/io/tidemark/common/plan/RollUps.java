package io.tidemark.common.plan;

import io.tidemark.common.changelog.InMemoryTopic;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.sql.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Finds roll-ups: streams that aggregate another stream's windows, in one script or through a
 * topic. A roll-up assigns each inner window by its start, which is right only if no inner window
 * crosses the end of an outer one. Each roll-up supplies the check for that.
 */
public final class RollUps {
    /** A column that holds the starts of windows. */
    private record Starts(String column, IntervalWindows windows) {}

    private record Written(InMemoryTopic.Place place, Starts starts) {}

    private record Read(DeclaredTable table, String timeColumn, Consumer<IntervalWindows> check) {
        boolean reads(Written topic) {
            String name = topic.place().table().name();
            return topic.place().topic().equals(table.options().get("topic"))
                    && name.equals(table.options().getOrDefault("table-name", name))
                    && timeColumn.equals(topic.starts().column());
        }
    }

    private final Map<ChangeInput, Starts> results = new HashMap<>();
    private final Map<ChangeInput, DeclaredTable> tables = new HashMap<>();
    private final List<Written> written = new ArrayList<>();
    private final List<Read> read = new ArrayList<>();

    void noteTable(ChangeInput input, DeclaredTable table) {
        tables.put(input, table);
    }

    void noteResult(ChangeInput result, String startColumn, IntervalWindows windows) {
        results.put(result, new Starts(startColumn, windows));
    }

    Optional<IntervalWindows> windowsOf(ChangeInput input) {
        return Optional.ofNullable(results.get(input)).map(Starts::windows);
    }

    void noteWrite(InMemoryTopic.Place topic, Query query) {
        Starts starts = query.rowWise().map(rows -> results.get(rows.input())).orElse(null);
        int position = starts == null ? -1 : query.positionOf(starts.column());
        List<String> columns = topic.table().rowType().getFieldNames();
        if (starts != null && position >= 0 && position < columns.size()) {
            written.add(new Written(topic, new Starts(columns.get(position), starts.windows())));
        }
    }

    /** Runs {@code check} on the windows that a stream reads: now, or in {@link #demandFit}. */
    void noteRead(ChangeInput input, String timeColumn, Consumer<IntervalWindows> check) {
        windowsOf(input).ifPresent(check);
        DeclaredTable table = tables.get(input);
        if (table != null) {
            read.add(new Read(table, timeColumn, check));
        }
    }

    /** Checks the roll-ups that read a topic which one of these scripts writes. */
    public static void demandFit(List<ScriptPlan> scripts) {
        List<Written> topics =
                scripts.stream().flatMap(script -> script.rollUps().written.stream()).toList();
        for (ScriptPlan script : scripts) {
            for (Read stream : script.rollUps().read) {
                topics.stream()
                        .filter(stream::reads)
                        .forEach(topic -> stream.check().accept(topic.starts().windows()));
            }
        }
    }
}
