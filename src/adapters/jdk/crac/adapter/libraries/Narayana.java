// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.crac.adapter.libraries;

import java.util.List;

import jdk.crac.adapter.Adapter;
import jdk.crac.adapter.Library;
import jdk.crac.adapter.Live;
import jdk.crac.adapter.Versions;

/**
 * The id of a transaction has the address of its host, a number for its process, and a counter. A database takes
 * two with one id for one, so a copy draws the upper half of the address, which is zero for IPv4.
 */
public final class Narayana implements Adapter {
    private static final String UTILITY = "ats.arjuna.utils.Utility";

    @Override
    public String name() {
        return "narayana";
    }

    @Override
    public Versions versions() {
        return new Versions("narayana-jta|arjuna", "5.13", "7");
    }

    @Override
    public List<String> classes() {
        return List.of(UTILITY);
    }

    @Override
    public List<String> coveredDraws() {
        return List.of("ats.internal.arjuna.utils.");
    }

    @Override
    public void plan(Library library) {
        for (Live utility : library.statics(UTILITY)) {
            long[] address = utility.get("myAddr").as(long[].class);
            if (address != null) {
                utility.renew("myAddr", () -> new long[] { library.randomLong() >>> 1, address[1] });
            }
        }
        library.notWhileIn("ats.arjuna.common.Uid");
    }
}
