package dev.galena.segment;

import dev.galena.snapshot.PeriodFailureException;
import java.util.List;

/** Runs many scans of the source at once. {@code distributed.DistributedAggregator} does so on Spark. */
@FunctionalInterface
public interface BatchAggregator {
    /** The scans that succeeded, and the faults in the data of the others. */
    record Results(List<SourceAggregator.Result> layers, List<PeriodFailureException> failures) {}

    Results run(BuildContext buildContext, DictionaryWriter dictionaryWriter, List<SourceAggregator> scans);
}
