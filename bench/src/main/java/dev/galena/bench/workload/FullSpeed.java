package dev.galena.bench.workload;

import dev.galena.bench.data.ExploreStatement.Family;
import dev.galena.bench.workload.ExploreClient.Answered;
import java.util.List;

/**
 * Finds when a client's answers reached the speed of a warm server. From then on, every answer comes from memory, none
 * is an outlier, and the geometric mean of any 30 in a row is at most twice the warm server's. An outlier takes over 100
 * ms, and over twice as long as the warm server's slowest of its family.
 *
 * @param steady the answers of the warm server
 */
record FullSpeed(List<Answered> steady) {
    static final int WINDOW = 30;
    private static final int FACTOR = 2;
    private static final long MIN_OUTLIER_NANOS = 100_000_000;

    static double geometricMean(List<Answered> answers) {
        return Math.exp(answers.stream()
                .mapToDouble(answer -> Math.log((double) answer.nanos()))
                .average()
                .orElseThrow());
    }

    /** The nanoseconds from {@code since} to the end of the last answer from the files; 0 if there was none. */
    static double untilInMemory(List<Answered> answers, long since) {
        return (double) answers.stream()
                .filter(answer -> !answer.fromMemory())
                .mapToLong(answer -> answer.end() - since)
                .max()
                .orElse(0);
    }

    /** The nanoseconds from {@code since} until full speed; 0 if the first answer already had it. */
    double until(List<Answered> answers, long since) {
        double limit = FACTOR * geometricMean(steady);
        for (int i = answers.size() - 1; i >= 0; i--) {
            Answered answer = answers.get(i);
            boolean slowWindow = i + WINDOW <= answers.size() && geometricMean(answers.subList(i, i + WINDOW)) > limit;
            if (slowWindow && i + WINDOW == answers.size()) {
                return (double) (answers.get(answers.size() - 1).end() - since);
            }
            if (slowWindow || !answer.fromMemory() || isOutlier(answer)) {
                return (double) (answer.end() - since);
            }
        }
        return 0;
    }

    private boolean isOutlier(Answered answer) {
        Family family = answer.statement().family();
        return answer.nanos() > MIN_OUTLIER_NANOS
                && steady.stream()
                        .filter(other -> other.statement().family() == family)
                        .allMatch(other -> answer.nanos() > FACTOR * other.nanos());
    }
}
