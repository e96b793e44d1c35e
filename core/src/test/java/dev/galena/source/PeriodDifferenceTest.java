package dev.galena.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.source.PeriodFingerprint.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PeriodDifferenceTest {
    private static final Slice FIRST = file("a", 2, 10);
    private static final Slice SECOND = file("b", 3, 20);

    @Test
    void renamingAndCompactingChangeNothing() {
        assertThat(between(List.of(FIRST, SECOND), List.of(file("c", 2, 10), SECOND))
                        .sameRows())
                .isTrue();
        assertThat(between(List.of(FIRST, SECOND), List.of(file("c", 5, 30))).sameRows())
                .isTrue();
    }

    @Test
    void aCorrectionBesideACompactionLosesNothing() {
        PeriodDifference difference =
                between(List.of(FIRST, SECOND), List.of(file("c", 5, 30), new Slice("fixes", 1, 7, true)));
        assertThat(difference.sameRows()).isFalse();
        assertThat(difference.lost()).isEmpty();
        assertThat(difference.gained()).isEmpty();
    }

    @Test
    void aRenamedFileIsNotLostWhenAnotherArrives() {
        PeriodDifference difference = between(List.of(FIRST), List.of(file("c", 2, 10), SECOND));
        assertThat(difference.lost()).isEmpty();
        assertThat(difference.gained()).containsExactly(SECOND);
    }

    @Test
    void oneOfTwoEqualFilesIsALoss() {
        Slice twin = file("b", 2, 10);
        assertThat(between(List.of(FIRST, twin), List.of(FIRST)).lost()).containsExactly(twin);
    }

    @Test
    void aRewrittenFileIsReplacedAndNotLost() {
        Slice rewritten = file("a", 1, 4);
        PeriodDifference difference = between(List.of(FIRST, SECOND), List.of(rewritten));
        assertThat(difference.replaced()).containsExactly(FIRST);
        assertThat(difference.gained()).containsExactly(rewritten);
        assertThat(difference.lost()).containsExactly(SECOND);
    }

    @Test
    void aMisreadHidesNoLoss() {
        PeriodDifference difference = between(List.of(FIRST, SECOND), List.of(FIRST), "a");
        assertThat(difference.misread()).isTrue();
        assertThat(difference.lost()).containsExactly(SECOND);
    }

    private static Slice file(String location, long rows, long digest) {
        return new Slice(location, rows, digest, false);
    }

    private static PeriodDifference between(List<Slice> built, List<Slice> listed, String... misread) {
        return PeriodDifference.between(
                new PeriodFingerprint(built, List.of()),
                Optional.of(new PeriodFingerprint(listed, List.of())),
                Set.of(misread),
                slice -> false,
                slice -> false);
    }
}
