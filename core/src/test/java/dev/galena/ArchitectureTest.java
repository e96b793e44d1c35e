package dev.galena;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.HasName;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.galena");
    private static final List<List<String>> LAYERS = List.of(
            List.of(".sql"),
            List.of(".model", ".plugin"),
            List.of(".engine"),
            List.of(".storage"),
            List.of(".cluster"),
            List.of(".source"),
            List.of(".measure", ".init"),
            List.of(".catalog"),
            List.of(".snapshot"),
            List.of(".cuboid"),
            List.of(".segment"),
            List.of(".lifecycle", ".query"));

    @Test
    void eachPackageUsesOnlyThoseBeforeIt() {
        List<String> below = new ArrayList<>();
        List<String> all = LAYERS.stream()
                .flatMap(List::stream)
                .map(name -> "dev.galena" + name + "..")
                .toList();
        ArchRuleDefinition.classes()
                .should()
                .resideInAnyPackage(all.toArray(String[]::new))
                .orShould()
                .resideInAPackage("dev.galena")
                .check(CORE);
        for (List<String> layer : LAYERS) {
            for (String name : layer) {
                String own = "dev.galena" + name + "..";
                String[] forbidden = Stream.concat(all.stream(), Stream.of("dev.galena"))
                        .filter(other -> !other.equals(own) && !below.contains(other))
                        .toArray(String[]::new);
                ArchRuleDefinition.noClasses()
                        .that()
                        .resideInAPackage(own)
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .check(CORE);
            }
            layer.forEach(name -> below.add("dev.galena" + name + ".."));
        }
    }

    @Test
    void noPackagesOrSubpackagesFormACycle() {
        SlicesRuleDefinition.slices()
                .matching("dev.galena.(**)")
                .should()
                .beFreeOfCycles()
                .check(CORE);
    }

    @Test
    void eachDatabaseIsUsedByOnePackage() {
        ArchRuleDefinition.noClasses()
                .that()
                .resideOutsideOfPackage("..engine")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.duckdb..")
                .check(CORE);
        ArchRuleDefinition.noClasses()
                .that()
                .resideOutsideOfPackage("..catalog")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.sqlite..", "org.jdbi..")
                .check(CORE);
    }

    @Test
    void onlyDeclaredFilesBecomePathsInSql() {
        ArchRuleDefinition.noClasses()
                .that()
                .doNotBelongToAnyOf(SqlWithFiles.class)
                .should()
                .accessTargetWhere(JavaAccess.Predicates.target(
                        HasName.AndFullName.Predicates.fullName(Sql.class.getName() + ".file(java.nio.file.Path)")))
                .check(CORE);
    }

    @Test
    void onlyItsConnectorKnowsAKindOfTable() {
        Map.of(
                        TableDefinition.FileBased.class,
                        "..source.file",
                        TableDefinition.DatabaseTable.class,
                        "..source.jdbc",
                        TableDefinition.Hive.class,
                        "..source.hive",
                        TableDefinition.Union.class,
                        "..source.union")
                .forEach((origin, connector) -> ArchRuleDefinition.noClasses()
                        .that()
                        .resideOutsideOfPackages("..model..", connector)
                        .should()
                        .dependOnClassesThat()
                        .belongToAnyOf(origin)
                        .check(CORE));
        // Init is the exception: its job is to guess a model from files.
        ArchRuleDefinition.noClasses()
                .that()
                .resideOutsideOfPackages("dev.galena.source.*", "..init")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.galena.source.*")
                .check(CORE);
    }

    @Test
    void coreKnowsNoServerTerminalOrCluster() {
        ArchRuleDefinition.noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.net.http..",
                        "io.javalin..",
                        "picocli..",
                        "org.jline..",
                        "org.apache.hadoop..",
                        "org.apache.spark..")
                .check(CORE);
    }
}
