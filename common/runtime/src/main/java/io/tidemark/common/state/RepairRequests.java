package io.tidemark.common.state;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.error.ScriptException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The {@link RepairFlag}s that a job was started with, and the names that they may take. */
public final class RepairRequests {
    /** How to start a job whose target has lost what the saved state wrote. Follows "start". */
    public static final String TO_FILL_AGAIN =
            "without the saved state, with --resnapshot for each source and --rebuild for each"
                    + " stream; or, where those are refused, into an empty target";

    private final Map<RepairFlag, List<String>> given = new EnumMap<>(RepairFlag.class);
    private final Map<RepairFlag, Set<String>> known = new EnumMap<>(RepairFlag.class);

    private final Map<String, Boolean> startingOver = new HashMap<>();

    private final Set<String> impliable = new HashSet<>();
    private final Set<String> implied = new HashSet<>();

    private Healing healing = Healing.NONE;

    public RepairRequests(Map<String, String> definitions) {
        for (RepairFlag flag : RepairFlag.values()) {
            given.put(flag, flag.valuesIn(definitions));
            known.put(flag, new TreeSet<>());
        }
    }

    public boolean hasFlags() {
        return given.values().stream().anyMatch(values -> !values.isEmpty());
    }

    /** For a start that is to act as if it had been given no flag. */
    public void forgetFlags() {
        given.replaceAll((flag, values) -> List.of());
    }

    /** Called before the job is planned. A job with flags must get no repairs this way. */
    public void heal(Healing due) {
        healing = due;
        if (due.setsFlags()) {
            given.put(RepairFlag.RESNAPSHOT, due.resnapshots());
            given.put(RepairFlag.REBUILD, due.rebuilds());
        }
    }

    public Healing healing() {
        return healing;
    }

    /** Whether the table, stream or sink with this uid takes part in a healing. */
    public boolean heals(String uid) {
        return healing.parts().contains(uid);
    }

    /** Registers a name that the flag may take, and says whether the flag was given it. */
    public boolean offer(RepairFlag flag, String name) {
        requireNonNull(known.get(flag)).add(name);
        return names(flag, name);
    }

    /** Notes whether a table can give all its rows again, or a stream or a sink can take them. */
    public void noteStartingOver(String uid, boolean possible) {
        startingOver.put(uid, possible);
    }

    /** What {@link #noteStartingOver} was told, by uid. */
    public Map<String, Boolean> startingOver() {
        return Map.copyOf(startingOver);
    }

    public boolean names(RepairFlag flag, String name) {
        return valueFor(flag, name).isPresent();
    }

    /**
     * The tables of a database that the flag names, as it does {@code orders} by {@code
     * shop.orders}.
     */
    public List<String> namesWithin(RepairFlag flag, String database) {
        return values(flag)
                .map(RepairRequests::nameIn)
                .filter(name -> name.startsWith(database + "."))
                .map(name -> name.substring(database.length() + 1))
                .toList();
    }

    private Optional<String> valueFor(RepairFlag flag, String name) {
        return values(flag).filter(value -> nameIn(value).equals(name)).findFirst();
    }

    private Stream<String> values(RepairFlag flag) {
        return requireNonNull(given.get(flag)).stream();
    }

    private static String nameIn(String value) {
        return value.replaceFirst("@.*", "");
    }

    /**
     * The request of every reread table and rebuilt stream. They share one token, because a table
     * that is read again for one stream gives its rows to all rebuilt streams, which must therefore
     * start empty together.
     */
    public RepairRequest reread() {
        if (!healing.parts().isEmpty()) {
            return healing.request();
        }
        return new RepairRequest(
                Stream.of(RepairFlag.REBUILD, RepairFlag.RESNAPSHOT)
                        .flatMap(flag -> values(flag).map(value -> flag.spelling() + " " + value))
                        .collect(joining(" ")),
                true);
    }

    public RepairRequest ofStream(String name) {
        boolean rebuilt = offer(RepairFlag.REBUILD, name);
        if (offer(RepairFlag.FROM_NOW, name) && rebuilt) {
            throw new ScriptException(
                    "both %s and %s name stream '%s'. Choose one."
                            .formatted(RepairFlag.REBUILD, RepairFlag.FROM_NOW, name));
        }
        return rebuilt
                ? reread()
                : valueFor(RepairFlag.FROM_NOW, name)
                        .map(
                                value ->
                                        new RepairRequest(
                                                RepairFlag.FROM_NOW.spelling() + " " + value,
                                                false))
                        .orElse(RepairRequest.NONE);
    }

    /** Notes that a rebuild of this stream loses nothing, so that it need not be named. */
    public void allowImpliedRebuild(String stream) {
        impliable.add(stream);
    }

    public boolean allowsImpliedRebuild(String stream) {
        return impliable.contains(stream);
    }

    /**
     * Adds a stream to {@code --rebuild}, if that is allowed and no flag names it.
     *
     * @throws ImpliedRebuild if it has done so
     */
    public void implyRebuild(String stream) {
        if (allowsImpliedRebuild(stream)
                && !names(RepairFlag.REBUILD, stream)
                && !names(RepairFlag.FROM_NOW, stream)) {
            implied.add(stream);
            given.put(
                    RepairFlag.REBUILD,
                    Stream.concat(values(RepairFlag.REBUILD), Stream.of(stream)).sorted().toList());
            throw new ImpliedRebuild(stream);
        }
    }

    public boolean isImplied(String stream) {
        return implied.contains(stream);
    }

    /** Refuses a name that none of the planned scripts of one command has. */
    public static void demandKnown(List<RepairRequests> scripts) {
        for (RepairFlag flag : RepairFlag.values()) {
            Set<String> known = new TreeSet<>();
            scripts.forEach(script -> known.addAll(requireNonNull(script.known.get(flag))));
            Optional<String> unknown =
                    scripts.stream()
                            .flatMap(script -> script.values(flag))
                            .map(RepairRequests::nameIn)
                            .filter(name -> !known.contains(name))
                            .findFirst();
            if (unknown.isPresent()) {
                throw new ScriptException(
                        "%s takes a %s, and '%s' is none. %s"
                                .formatted(
                                        flag,
                                        flag.takes(),
                                        unknown.get(),
                                        known.isEmpty()
                                                ? "There are none, so remove the flag."
                                                : "Name one of: "
                                                        + String.join(", ", known)
                                                        + "."));
            }
        }
    }
}
