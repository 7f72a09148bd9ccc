package io.tidemark.window.engine;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A store on the heap, with the timers that an operator would keep. */
final class MemoryStore implements PaneStore {
    final Map<PaneId, byte[]> headers = new HashMap<>();
    final Map<List<Object>, List<byte[]>> logs = new HashMap<>();
    long logBytesRead;

    private final Map<PaneId, Long> closings = new LinkedHashMap<>();

    void advance(IntervalEngine engine, long markMs) throws Exception {
        engine.advance(markMs);
        for (PaneId pane : List.copyOf(closings.keySet())) {
            if (closings.get(pane) <= markMs) {
                closings.remove(pane);
                engine.close(pane);
            }
        }
    }

    @Override
    public byte @Nullable [] header(PaneId pane) {
        return headers.get(pane);
    }

    @Override
    public void putHeader(PaneId pane, byte @Nullable [] header) {
        headers.compute(pane, (same, old) -> header);
    }

    @Override
    public Iterable<byte[]> log(PaneId pane, int segment) {
        List<byte[]> chunks = logs.getOrDefault(List.of(pane, segment), List.of());
        chunks.forEach(chunk -> logBytesRead += chunk.length);
        return chunks;
    }

    @Override
    public void appendToLog(PaneId pane, int segment, byte[] chunk) {
        logs.computeIfAbsent(List.of(pane, segment), key -> new ArrayList<>()).add(chunk);
    }

    @Override
    public void deleteLog(PaneId pane, int segment) {
        logs.remove(List.of(pane, segment));
    }

    @Override
    public void closeAt(PaneId pane, long endMs) {
        closings.put(pane, endMs);
    }
}
