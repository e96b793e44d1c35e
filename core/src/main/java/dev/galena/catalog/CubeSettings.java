package dev.galena.catalog;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.galena.model.time.PeriodSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the catalog keeps of a cube besides its segments.
 *
 * @param sealed ranges of its segments whose source may go
 * @param sealScope the ranges that seals were asked for, with or without segments. What is built there is sealed.
 * @param dictionaries the files of each dictionary, oldest first
 * @param expiry absent while retention has left nothing out
 */
public record CubeSettings(
        PeriodSet sealed,
        PeriodSet sealScope,
        Map<String, List<StoredFile>> dictionaries,
        Optional<CuboidChoice> choice,
        Optional<ExpiredPeriods> expiry) {
    public static final CubeSettings NONE =
            new CubeSettings(PeriodSet.EMPTY, PeriodSet.EMPTY, Map.of(), Optional.empty(), Optional.empty());

    /** Format 1 has no scope. */
    @JsonCreator
    static CubeSettings read(
            @JsonProperty("sealed") PeriodSet sealed,
            @JsonProperty("sealScope") Optional<PeriodSet> sealScope,
            @JsonProperty("dictionaries") Map<String, List<StoredFile>> dictionaries,
            @JsonProperty("choice") Optional<CuboidChoice> choice,
            @JsonProperty("expiry") Optional<ExpiredPeriods> expiry) {
        return new CubeSettings(sealed, sealScope.orElse(PeriodSet.EMPTY), dictionaries, choice, expiry);
    }

    /** Seals whatever is built in these ranges, now or later. */
    public CubeSettings withSeal(PeriodSet scope) {
        return new CubeSettings(sealed, sealScope.union(scope), dictionaries, choice, expiry);
    }

    public CubeSettings withoutSeal(PeriodSet periods) {
        return new CubeSettings(sealed.minus(periods), sealScope.minus(periods), dictionaries, choice, expiry);
    }

    /** Fits the seals to the segments' ranges. The scope goes with the last seal, since the time axis may then change. */
    CubeSettings withSealsWithin(PeriodSet ranges) {
        PeriodSet held = sealed.union(sealScope).intersect(ranges);
        return new CubeSettings(held, held.isEmpty() ? held : sealScope, dictionaries, choice, expiry);
    }

    public CubeSettings withDictionaries(Map<String, List<StoredFile>> newDictionaries) {
        return new CubeSettings(sealed, sealScope, newDictionaries, choice, expiry);
    }

    public CubeSettings withChoice(Optional<CuboidChoice> newChoice) {
        return new CubeSettings(sealed, sealScope, dictionaries, newChoice, expiry);
    }

    public CubeSettings withExpiry(Optional<ExpiredPeriods> newExpiry) {
        return new CubeSettings(sealed, sealScope, dictionaries, choice, newExpiry);
    }
}
