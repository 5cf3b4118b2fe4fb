// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.micronaut;

import io.micronaut.context.annotation.Value;
import io.micronaut.http.MediaType;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;

/** Tells the settings that it was started with. */
@Controller
class SettingsController {
    private final String settings;

    SettingsController(@Value("${shop.a:-} ${shop.b:-} ${shop.c:-} ${shop.d:-} ${shop.e:-}") String settings) {
        this.settings = settings;
    }

    @Get(uri = "/settings", produces = MediaType.TEXT_PLAIN)
    String settings() {
        return settings;
    }
}
