package dev.galena.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.cli.testing.SampleProject;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginCommandsTest {
    private static final String ME = System.getProperty("user.name");

    @Test
    void changesToGroupsAndTokensReachTheAuditLog(@TempDir Path folder) throws IOException {
        SampleProject shop = SampleProject.create(folder);
        assertThat(shop.run("user", "add", "Ann", "--group", "West", "--group", "east")
                        .assertStatus(0)
                        .output())
                .contains("east, west");
        assertThat(shop.runJson("user", "groups", "ann", "north")
                        .assertStatus(0)
                        .json()
                        .at("/users/0/groups"))
                .hasToString("[\"north\"]");
        String token = shop.runJson("token", "add", "ann", "superset", "--days", "7")
                .assertStatus(0)
                .json()
                .path("token")
                .asText();
        assertThat(token).startsWith("galena_");
        assertThat(shop.run("token", "list").assertStatus(0).output())
                .contains("superset", "active")
                .doesNotContain(token);
        assertThat(shop.run("token", "revoke", "ann", "supersett")
                        .assertStatus(2)
                        .errors())
                .contains("\"superset\"");
        assertThat(shop.run("token", "revoke", "ann", "superset")
                        .assertStatus(0)
                        .output())
                .contains("No tokens");
        shop.run("token", "add", "ann").assertStatus(2);
        shop.run("user", "remove", "ann").assertStatus(0);

        JsonNode entries =
                shop.runJson("audit-log", "--user", ME).assertStatus(0).json();
        assertThat(entries.findValuesAsText("event"))
                .containsExactly("user_removed", "token_revoked", "token_created", "groups_changed", "user_added");
        assertThat(entries.findValuesAsText("target")).containsOnly("ann");
        assertThat(shop.run("audit-log", "--event", "token_created")
                        .assertStatus(0)
                        .output())
                .contains("token=superset", "via=command")
                .doesNotContain("user_added", token);
    }

    @Test
    void serveRefusesSingleSignOnThatIsIncompleteOrUnsafe(@TempDir Path folder) throws IOException {
        SampleProject shop = SampleProject.create(folder);
        assertThat(shop.run("serve", "--oidc-audience=api").assertStatus(2).errors())
                .contains("needs --oidc-issuer");
        assertThat(shop.run("serve", "--oidc-issuer=https://localhost")
                        .assertStatus(2)
                        .errors())
                .contains("needs --oidc-client-id");
        assertThat(shop.run("serve", "--oidc-issuer=http://id.example", "--oidc-client-id=galena")
                        .assertStatus(2)
                        .errors())
                .contains("https");
    }
}
