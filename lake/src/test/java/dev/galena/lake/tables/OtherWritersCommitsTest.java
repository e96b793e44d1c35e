package dev.galena.lake.tables;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Commits by the writers that {@link CommitsTest} leaves out. */
@Tag("sources")
class OtherWritersCommitsTest extends CommitsContract {
    @Override
    List<OrdersWriter> writers() {
        return Stream.of(OrdersWriter.values())
                .filter(writer -> !CommitsTest.WRITERS.contains(writer))
                .toList();
    }
}
