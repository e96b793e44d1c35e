package dev.galena.server.worker;

import dev.galena.model.Model;
import dev.galena.model.yaml.ModelReader;
import java.nio.file.Path;

/**
 * The galena.yaml that the server serves. The worker cannot read the file, which may hold an edit that was refused.
 *
 * @param number grows with each edit that is accepted
 */
public record ModelText(long number, String directory, String yaml) {
    public Model parse() {
        return ModelReader.parse(Path.of(directory), yaml);
    }
}
