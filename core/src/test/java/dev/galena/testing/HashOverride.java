package dev.galena.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.Sql;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.IntStream;

/** Simulates a DuckDB whose {@code hash()} gives other values, with a macro that shadows the function. */
public final class HashOverride {
    private static final int MOST_ARGUMENTS = 30;

    private HashOverride() {}

    /** Call it right after the project is opened. */
    public static void install(Galena galena) {
        try {
            Field workspace = Galena.class.getDeclaredField("workspace");
            workspace.setAccessible(true);
            install(((Workspace) workspace.get(galena)).engine());
        } catch (ReflectiveOperationException fault) {
            throw new IllegalStateException(fault);
        }
    }

    public static void install(Engine engine) {
        String ofOne = "SELECT CAST(hash(1) % 1000000007 AS BIGINT)";
        try (Session session = engine.session()) {
            long before = session.number(ofOne);
            session.execute("CREATE MACRO hash"
                    + Sql.list(upTo(MOST_ARGUMENTS), count -> {
                        String arguments = Sql.list(upTo(count), place -> "a" + place);
                        return "(" + arguments + ") AS system.main.hash('other', " + arguments + ")";
                    }));
            assertThat(session.number(ofOne + " AS shadowed")).isNotEqualTo(before);
        }
    }

    private static List<Integer> upTo(int count) {
        return IntStream.rangeClosed(1, count).boxed().toList();
    }
}
