// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.quarkus;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Tells the settings that it was started with. */
@Path("/settings")
public class SettingsResource {
    @ConfigProperty(name = "shop.all")
    String settings;

    @GET
    @Produces(MediaType.TEXT_PLAIN)
    public String settings() {
        return settings;
    }
}
