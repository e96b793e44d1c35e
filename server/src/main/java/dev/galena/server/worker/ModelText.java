package dev.galena.server.worker;

import dev.galena.model.Model;
import dev.galena.model.yaml.ModelReader;
import java.nio.file.Path;

/**
 * The text of the galena.yaml in use. The worker gets this and does not read the file, which may hold a refused edit.
 *
 * @param number grows with each edit that is accepted
 */
public record ModelText(long number, String directory, String yaml) {
    public Model parse() {
        return ModelReader.parse(Path.of(directory), yaml);
    }
}
