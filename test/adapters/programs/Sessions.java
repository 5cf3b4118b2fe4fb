// SPDX-License-Identifier: GPL-2.0-only

import io.ktor.server.sessions.SessionIdProviderKt;

/** Makes Ktor's default session ids. */
public final class Sessions {
    private Sessions() { }

    public static void main(String[] args) throws Exception {
        Desk.serve(words -> Desk.repeat(Integer.parseInt(words[0]), () -> {
            // An id is several nonces, and each of those must be new.
            String id = SessionIdProviderKt.generateSessionId();
            Thread.sleep(0, 200_000);
            return id.replaceAll("(.{16})\\B", "$1 ");
        }));
    }
}
