package dev.galena.sql;

import java.util.Collection;
import java.util.Comparator;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that a user probably meant. */
public final class NameSuggestions {
    private static final int MAX_COMPARED_LENGTH = 200;

    private NameSuggestions() {}

    /** A sentence to append to an error, with a leading space; empty if there are no known names. */
    public static String didYouMean(String given, Collection<String> known) {
        String wanted = Sql.fold(given.substring(0, Math.min(given.length(), MAX_COMPARED_LENGTH)));
        return known.stream()
                .min(Comparator.comparing((String name) ->
                        LevenshteinDistance.getDefaultInstance().apply(wanted, Sql.fold(name))))
                .map(nearest -> " Did you mean \"" + nearest + "\"?")
                .orElse("");
    }
}
