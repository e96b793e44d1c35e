package dev.galena.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.bench.data.ExploreQueries;
import dev.galena.bench.data.ExploreStatement;
import dev.galena.bench.data.ExploreStatement.Family;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.workload.ExploreClient.Answered;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExploreTest {
    private static final ExploreQueries.Days DAYS = new ExploreQueries.Days(100, true);
    private static final long MILLISECOND = 1_000_000;

    @Test
    void aShapeIgnoresLiteralsAndTheLengthOfTheirLists() {
        String shape = ExploreStatement.shape("SELECT a FROM t WHERE b IN ('x', 'y') LIMIT 3");
        assertThat(ExploreStatement.shape("select a from t where b in ('z')  limit 40"))
                .isEqualTo(shape);
        assertThat(ExploreStatement.shape("SELECT a FROM t WHERE c IN ('x', 'y') LIMIT 3"))
                .isNotEqualTo(shape);
    }

    @Test
    void noShapeRepeats() {
        ExploreQueries queries = new ExploreQueries();
        List<String> shapes = IntStream.range(0, 400)
                .boxed()
                .flatMap(round -> Stream.of(Family.values()))
                .map(family -> ExploreStatement.shape(queries.next(family, DAYS).sql()))
                .toList();
        assertThat(shapes.stream().distinct()).hasSameSizeAs(shapes);
    }

    @Test
    void fullSpeedBeginsAfterTheLastSlowAnswer() {
        FullSpeed fullSpeed = new FullSpeed(answers(i -> 2, i -> true));
        assertThat(fullSpeed.until(answers(i -> 3, i -> true), 0)).isZero();
        assertThat(fullSpeed.until(answers(i -> 2, i -> i != 9), 0)).isEqualTo(20.0 * MILLISECOND);
        assertThat(fullSpeed.until(answers(i -> i == 50 ? 101 : 2, i -> true), 0))
                .isEqualTo(201.0 * MILLISECOND);
        assertThat(fullSpeed.until(answers(i -> 5, i -> true), 0)).isEqualTo(500.0 * MILLISECOND);
    }

    private static List<Answered> answers(IntUnaryOperator millis, IntPredicate fromMemory) {
        ExploreStatement statement = new ExploreQueries().next(Family.GROUP_BY, DAYS);
        ComparableResult result = new ComparableResult(List.of(), List.of());
        List<Answered> answers = new ArrayList<>();
        long time = 0;
        for (int i = 0; i < 100; i++) {
            long start = time;
            time += millis.applyAsInt(i) * MILLISECOND;
            answers.add(new Answered(statement, result, fromMemory.test(i), start, time));
        }
        return answers;
    }
}
