package dev.galena.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class WarehouseFolderTest {
    @TempDir
    private Path folder;

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void onlyItsOwnerCanReadANewWarehouse() throws IOException {
        Path warehouse = folder.resolve("deep/warehouse");
        new Warehouse(warehouse).close();
        assertThat(mode(warehouse)).isEqualTo("rwx------");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aFolderThatWasMadeBeforehandKeepsItsPermissions() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwx---"));
        new Warehouse(folder).close();
        assertThat(mode(folder)).isEqualTo("rwxrwx---");
    }

    @Test
    void refusesNetworkFileSystemsOnly() {
        for (String type : List.of("nfs", "nfs4", "cifs", "smbfs", "fuse.sshfs", "fuse.glusterfs")) {
            assertThatThrownBy(() -> WarehouseFolder.requireLocal(folder, type))
                    .hasMessageContainingAll(folder.toString(), type, "local disk");
        }
        for (String type : List.of("ext4", "xfs", "overlay", "tmpfs", "apfs", "NTFS", "fuseblk")) {
            assertThatCode(() -> WarehouseFolder.requireLocal(folder, type)).doesNotThrowAnyException();
        }
    }

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
