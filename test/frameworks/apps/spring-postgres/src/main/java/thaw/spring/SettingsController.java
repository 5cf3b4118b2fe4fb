// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.spring;

import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Tells the settings that it was started with. */
@RestController
class SettingsController {
    private final Environment environment;
    private final String settings;

    SettingsController(Environment environment, @Value("${shop.a:-} ${shop.b:-} ${shop.c:-} ${shop.d:-} ${shop.e:-}") String settings) {
        this.environment = environment;
        this.settings = settings;
    }

    @GetMapping("/later")
    String later() {
        return environment.getProperty("payment.api-key", "-");
    }

    @GetMapping("/settings")
    String settings() {
        return settings + (LoggerFactory.getLogger("shop").isDebugEnabled() ? " debug" : "");
    }
}
