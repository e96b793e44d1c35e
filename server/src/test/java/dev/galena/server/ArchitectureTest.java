package dev.galena.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ROOT = "dev.galena.server";
    private static final JavaClasses SERVER = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    /** A package may use those in earlier layers. It may not use those in its own layer or later ones, or the root. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("format"),
            List.of("worker"),
            List.of("project"),
            List.of("audit"),
            // The services.
            List.of("auth"),
            List.of("query"),
            List.of("jobs", "views"),
            // What the protocols over HTTP share.
            List.of("http"),
            // The protocols.
            List.of("rest", "kylin", "console", "postgres"));

    @Test
    void eachPackageIsInALayer() {
        classes()
                .should()
                .resideInAnyPackage(rootAndLayersFrom(0).toArray(String[]::new))
                .check(SERVER);
    }

    @Test
    void eachPackageUsesOnlyEarlierLayers() {
        for (int layer = 0; layer < LAYERS.size(); layer++) {
            for (String name : LAYERS.get(layer)) {
                String own = withSubpackages(name);
                noClasses()
                        .that()
                        .resideInAPackage(own)
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(rootAndLayersFrom(layer)
                                .filter(other -> !other.equals(own))
                                .toArray(String[]::new))
                        .check(SERVER);
            }
        }
    }

    @Test
    void noPackagesOrSubpackagesFormACycle() {
        slices().matching("dev.galena.(**)").should().beFreeOfCycles().check(SERVER);
    }

    private static Stream<String> rootAndLayersFrom(int first) {
        return Stream.concat(
                Stream.of(ROOT),
                LAYERS.stream().skip(first).flatMap(List::stream).map(ArchitectureTest::withSubpackages));
    }

    private static String withSubpackages(String name) {
        return ROOT + "." + name + "..";
    }
}
