package io.tidemark.bench.speed.race;

import static io.tidemark.bench.support.Figures.format;
import static io.tidemark.bench.support.Figures.whole;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.cli.console.TextTable;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The standings of all races and the figures that follow from them, as text or JSON. */
public final class Scoreboard {
    private record Figure(String measure, String against, double value, @Nullable Target target) {
        List<String> cells() {
            String bound = Objects.toString(target, "");
            return List.of(measure, against, format("%.2f", value), bound, outcome());
        }

        private String outcome() {
            if (target == null) {
                return "";
            }
            return target.isMetBy(value) ? "met" : "missed";
        }
    }

    private final List<Standing> standings = new ArrayList<>();
    private final List<Figure> figures = new ArrayList<>();

    public void add(List<Standing> race) {
        standings.addAll(race);
    }

    /** Notes our rate as a multiple of a peer's. */
    public void compare(Standing ours, Standing peer, @Nullable Target target) {
        note(ours.race(), peer.name(), ours.rate() / peer.rate(), target);
    }

    public void note(String measure, String against, double value, @Nullable Target target) {
        figures.add(new Figure(measure, against, value, target));
    }

    /** A peer's wrong result is shown, but is no fault of ours. */
    public boolean areOursRight() {
        return standings.stream().noneMatch(standing -> standing.isOurs() && standing.wrong() > 0);
    }

    public void print(PrintStream out) {
        TextTable.print(
                List.of(
                        "race",
                        "contestant",
                        "changes/s",
                        "slowest",
                        "fastest",
                        "wall s",
                        "CPU s",
                        "wrong"),
                standings.stream().map(Scoreboard::cells).toList(),
                out);
        out.println();
        TextTable.print(
                List.of("measure", "against", "measured", "target", "verdict"),
                figures.stream().map(Figure::cells).toList(),
                out);
    }

    private static List<String> cells(Standing standing) {
        return List.of(
                standing.race(),
                standing.name(),
                whole(standing.rate()),
                whole(standing.rates().getMin()),
                whole(standing.rates().getMax()),
                format("%.1f", standing.median(Lap::seconds)),
                format("%.1f", standing.median(Lap::cpuSeconds)),
                String.valueOf(standing.wrong()));
    }

    /** Every lap, and every figure. */
    public String toJson() {
        ObjectNode all =
                JsonNodeFactory.instance
                        .objectNode()
                        .put("format", 1)
                        .put("cores", Runtime.getRuntime().availableProcessors());
        ArrayNode laps = all.putArray("laps");
        for (Standing standing : standings) {
            for (Lap lap : standing.laps()) {
                laps.addObject()
                        .put("race", standing.race())
                        .put("contestant", standing.name())
                        .put("changes", lap.changes())
                        .put("seconds", lap.seconds())
                        .put("cpu_seconds", lap.cpuSeconds())
                        .put("state_bytes", lap.stateBytes())
                        .put("wrong", lap.wrong());
            }
        }
        ArrayNode list = all.putArray("figures");
        for (Figure figure : figures) {
            ObjectNode entry =
                    list.addObject()
                            .put("measure", figure.measure())
                            .put("against", figure.against())
                            .put("measured", figure.value());
            Target target = figure.target();
            if (target != null) {
                entry.put(target.isUpper() ? "at_most" : "at_least", target.bound())
                        .put("met", target.isMetBy(figure.value()));
            }
        }
        return all.toPrettyString() + "\n";
    }
}
