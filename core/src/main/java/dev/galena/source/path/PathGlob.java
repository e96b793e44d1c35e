package dev.galena.source.path;

import dev.galena.model.LocatedText;
import java.io.File;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * A glob, split into its root folder and one pattern for each name below it. It is matched one name at a time, so that
 * folders which cannot match are not entered. A state is the set of positions of the patterns that the next name may
 * match.
 *
 * @param patterns an absent one stands for {@code **}
 */
public record PathGlob(Path root, List<Optional<PathMatcher>> patterns) {
    private static final Pattern SPECIAL = Pattern.compile("[*?\\[]");

    /** A name that exists as it is written is not a pattern, whatever characters it holds. */
    public static PathGlob parse(Path project, LocatedText written) {
        return parse(written, (root, part) -> new File(project.resolve(root).toFile(), part).exists());
    }

    static PathGlob parse(LocatedText written, BiPredicate<Path, String> exists) {
        Path root = Path.of(written.value().startsWith("/") ? "/" : "");
        List<Optional<PathMatcher>> patterns = new ArrayList<>();
        try {
            for (String part : written.value().split("/", -1)) {
                if (patterns.isEmpty() && (!SPECIAL.matcher(part).find() || exists.test(root, part))) {
                    root = root.resolve(part);
                } else if (part.equals("**")) {
                    patterns.add(Optional.empty());
                } else if (!part.isEmpty()) {
                    patterns.add(Optional.of(FileSystems.getDefault().getPathMatcher("glob:" + part)));
                }
            }
        } catch (PatternSyntaxException | InvalidPathException fault) {
            throw written.position().error("\"" + written.value() + "\" is neither a path nor a valid glob.");
        }
        return new PathGlob(root, patterns);
    }

    public BitSet start() {
        BitSet state = new BitSet();
        enter(state, 0);
        return state;
    }

    /** Whether the names so far match the whole glob. If they lead to a folder, everything in it matches too. */
    public boolean matches(BitSet state) {
        return state.get(patterns.size());
    }

    /** Whether the names that lead from the root to a file match. */
    public boolean matches(Iterable<Path> names) {
        BitSet state = start();
        for (Path name : names) {
            state = after(state, pattern -> pattern.matches(name));
        }
        return matches(state);
    }

    /**
     * The state after one more name, which the predicate tests against a pattern. It is empty if nothing below can
     * match.
     */
    public BitSet after(BitSet state, Predicate<PathMatcher> nameMatches) {
        if (matches(state)) {
            return state;
        }
        BitSet next = new BitSet();
        state.stream().forEach(position -> {
            Optional<PathMatcher> pattern = patterns.get(position);
            if (pattern.isEmpty()) {
                enter(next, position);
            } else if (nameMatches.test(pattern.get())) {
                enter(next, position + 1);
            }
        });
        return next;
    }

    private void enter(BitSet state, int position) {
        state.set(position);
        if (position < patterns.size() && patterns.get(position).isEmpty()) {
            enter(state, position + 1);
        }
    }
}
