package dev.galena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.cli.testing.CommandResult;
import dev.galena.cli.testing.SampleProject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unpacks the archive outside the checkout, and uses it as a newcomer would. */
@Tag("slow")
class ArchiveIT {
    @TempDir
    static Path folder;

    private static Path home;
    private static SampleProject shop;

    @BeforeAll
    static void install() throws Exception {
        home = Files.createDirectory(folder.resolve("galena"));
        String archive = System.getProperty("galena.archive");
        CommandResult.of(new ProcessBuilder("tar", "-xzf", archive, "--strip-components=1", "-C", home.toString())
                        .start())
                .assertStatus(0);
        Files.createSymbolicLink(Files.createDirectory(folder.resolve("bin")).resolve("galena"), Path.of("../link"));
        Files.createSymbolicLink(folder.resolve("link"), home.resolve("bin/galena"));
        shop = SampleProject.create(folder.resolve("商店"));
        galena(Map.of(), "sync").assertStatus(0);
    }

    @Test
    void runsThroughLinksAndStartsFromItsClassArchive() throws Exception {
        assertThat(galena(Map.of(), "--version").assertStatus(0).output()).matches("galena \\d+\\.\\d+.*\n");

        Path log = folder.resolve("classes.log");
        assertThat(galena(Map.of("GALENA_OPTS", "-Xlog:class+load:file=" + log), "query", SampleProject.BY_CITY)
                        .assertStatus(0)
                        .output())
                .contains("杭州   11.50", "route cube");
        assertThat(Files.readAllLines(log))
                .filteredOn(line -> line.contains(" dev.galena.Galena source:"))
                .singleElement()
                .asString()
                .contains("shared objects file");
        assertThat(Files.readString(log)).doesNotContain("/plugins/");
        assertThat(names(folder.resolve("my home/.cache/galena")))
                .singleElement()
                .asString()
                .endsWith(".jsa");
    }

    @Test
    void runsFromAnyFolderEvenWhereItCanKeepNoCache() throws Exception {
        Path moved = Files.move(
                home, Files.createDirectory(folder.resolve("my tools (new)")).resolve("方铅矿"));
        Files.createSymbolicLink(home, moved);
        try {
            assertThat(galena(Map.of("HOME", "/dev/null"), "query", "--format", "csv", "SELECT '杭州' AS city")
                            .assertStatus(0)
                            .output())
                    .isEqualToNormalizingNewlines("city\n杭州\n");
        } finally {
            Files.delete(home);
            Files.move(moved, home);
        }
    }

    @Test
    void holdsEveryPlatformAndNothingOfTheTests() throws IOException {
        assertThat(names(home.resolve("lib")))
                .containsAll(Stream.of("linux_amd64", "linux_arm64", "macos_arm64", "windows_amd64")
                        .map(platform -> "libduckdb_java.so_" + platform)
                        .toList())
                .noneMatch(name -> name.contains("junit") || name.contains("assertj"));
        assertThat(Files.readString(home.resolve("bin/galena.cmd")))
                .contains("\r\n")
                .doesNotContainPattern("[^\r]\n");
        assertThat(names(home)).contains("README.md", "docs");
        assertThat(home.resolve("spark/gather")).isExecutable();
        assertThat(names(home.resolve("lib"))).noneMatch(name -> name.contains("spark") || name.contains("hadoop"));
        assertThat(names(home.resolve("plugins")))
                .anyMatch(name -> name.startsWith("galena-lake-"))
                .doesNotContainAnyElementsOf(names(home.resolve("lib")))
                .noneMatch(name -> name.matches("(log4j|slf4j|netty|unitycatalog|junit).*"));
    }

    @Test
    void theNoticesNameEveryThirdPartyJarAndNoOther() throws IOException {
        List<String> named = Pattern.compile("(?m)^[\\w.-]+:(\\S+):(\\S+)\\R(?: +Home: .*\\R)? +Licence: \\S")
                .matcher(Files.readString(home.resolve("THIRD-PARTY-NOTICES.txt")))
                .results()
                .map(library -> library.group(1) + "-" + library.group(2) + ".jar")
                .toList();
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.map(file -> file.getFileName().toString().replace("-nolib.jar", ".jar")))
                    .filteredOn(name -> name.endsWith(".jar") && !name.startsWith("galena-"))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(named);
        }
    }

    @Test
    void theShellEditsCompletesCancelsAndKeepsHistory(@TempDir Path work) throws Exception {
        String command = "trap : INT; galena query -C " + shop.folder() + "; echo status $?; cat";
        try (Tmux tmux = new Tmux(work, environment(), command)) {
            tmux.await("1 table, 1 cube.*galena>");
            tmux.type("SELECT ci\t").await("SELECT city").type(", measure(g\t").await("measure\\(gmv\\)");
            tmux.press("Enter").await("\\.\\.\\.>").type("FROM sal\t").await("FROM sales");
            tmux.enter("WHERE city != 'a\\b!!;' GROUP BY 1;")
                    .await("杭州 +11.50.*2 rows in .*; route cube\\)\\s+galena>");
            assertThat(tmux.screenWithColours()).contains("\033[32mcube");

            // The first answer shows that the line has been taken, so that Ctrl-C is not for the editor.
            tmux.enter("SELECT 'go'; SELECT sum(hash(i)) FROM range(100000000000000) t(i); SELECT 'dropped';");
            tmux.await("route source\\)").press("C-c").await("error: Cancelled.\\s+galena>");
            tmux.enter("SELECT 'row' AS r FROM range(20000000);").await("row\\s+row\\s+r?o?w?");
            tmux.press("C-c").await("error: Cancelled.\\s+galena>");

            tmux.type("SELECT 'dropped too'").await("too'").press("C-c").await("galena>");
            tmux.enter("SELECT 6 * 7;").await("42.*galena>");
            tmux.press("C-r").type("measure").await("GROUP BY 1;.*measure_");
            tmux.press("Enter").await("route cube\\)\\s+galena>").press("C-d").await("status 0");
        }
        Path history = folder.resolve("my home/.local/state/galena/history");
        assertThat(Files.readString(history)).contains("SELECT 6 * 7;").doesNotContain("dropped too");
        assertThat(Files.getPosixFilePermissions(history)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @ParameterizedTest
    @CsvSource({"bash, --norc, true", "zsh, -f, autoload -U compinit; compinit -D -u"})
    void completesCommandLines(String shell, String bare, String setup, @TempDir Path work) throws Exception {
        Tmux.require(shell);
        try (Tmux tmux = new Tmux(work, environment(), "HISTFILE= " + shell + " " + bare)) {
            tmux.enter(setup + "; source <(galena completion " + shell + "); PS1='ready> '")
                    .await("\nready>");
            tmux.type("galena -C " + shop.folder() + " segments s\t").await("segments sales");
        }
    }

    @Test
    void theTutorialPrintsWhatItShows(@TempDir Path work) throws Exception {
        Tmux.require("curl");
        Tmux.require("psql");
        String page = Files.readString(home.resolve("docs/tutorial.md"));
        String script = String.join("", blocks(page, "sh"));
        try (ServerSocket http = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ServerSocket postgres = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            script = script.replace("7070", "" + http.getLocalPort()).replace("7432", "" + postgres.getLocalPort());
        }
        ProcessBuilder shell = new ProcessBuilder(
                        "bash", "-ec", "trap 'kill $(jobs -p) 2> /dev/null || :' EXIT\n" + script)
                .directory(work.toFile());
        shell.environment().clear();
        shell.environment().putAll(environment());
        CommandResult result = CommandResult.of(shell.start());
        assertThat(result.status()).as(result.toString()).isZero();
        assertThat(result.output().replaceAll(" +", " "))
                .containsSubsequence(String.join("", blocks(page, "text"))
                        .replaceAll(" +", " ")
                        .lines()
                        .toList());
    }

    private static List<String> blocks(String page, String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static Map<String, String> environment() {
        return Map.of(
                "PATH", folder.resolve("bin") + ":" + System.getenv("PATH"),
                "HOME", folder.resolve("my home").toString(),
                "JAVA_HOME", System.getProperty("java.home"));
    }

    private static CommandResult galena(Map<String, String> variables, String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(folder.resolve("bin/galena").toString())
                .directory(shop.folder().toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().clear();
        builder.environment().putAll(environment());
        builder.environment().putAll(variables);
        return CommandResult.of(builder.start());
    }

    private static List<String> names(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }
}
