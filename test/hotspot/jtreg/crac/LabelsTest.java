// SPDX-License-Identifier: GPL-2.0-only

/*
 * @test
 * @summary An image has labels and metrics, and a restore can require labels
 * @library /test/lib
 * @run driver LabelsTest
 */

import java.util.List;

import jdk.test.lib.crac.Check;
import jdk.test.lib.crac.Console;
import jdk.test.lib.crac.Jvm;
import jdk.test.lib.crac.Launch;

public class LabelsTest {
    public static void main(String[] args) throws Exception {
        try (Jvm jvm = Launch.checkpointTo("image").env("COLOUR", "deep blue")
                             .options("-XX:CRaCImageLabels=a=1,b=old,COLOUR,UNSET", "-Djdk.crac.labels=c=$COLOUR, d = x=y, e=$UNSET")
                             .main(Idle.class).ready()) {
            Check.contains(jvm.jcmd(1, "JDK.checkpoint", "metrics=warm=very"), "A metric is NAME=NUMBER, not 'warm=very'");
            jvm.checkpoint("labels=b=2,empty=", "metrics=warm=0.5,requests=300");
        }
        Check.contains(Jvm.tool(0, "bin/jcrac", "inspect", "image"), "Label:        c=deep blue", "Metric:       warm=0.5");
        Check.contains(Jvm.tool(0, "bin/jcrac", "inspect", "--json", "image"), """
            "labels": {"a": "1", "b": "2", "COLOUR": "deep blue", "c": "deep blue", "d": "x=y", "empty": ""},
              "metrics": {"warm": 0.5, "requests": 300}""");

        for (String option : List.of("-XX:CRaCRequiredImageLabels=", "-Djdk.crac.require-labels=")) {
            Check.equal("idle", Launch.restoreFrom("image").env("COLOUR", "deep blue").options(option + "a=1, COLOUR,c=$COLOUR,UNSET,empty=").ask(""));
            Check.contains(Launch.restoreFrom("image").options(option + "a=1,z=1").run(1), "the label z=1 is required, and the image lacks it");
            Check.contains(Launch.restoreFrom("image").env("COLOUR", "red").options(option + "COLOUR").run(1), "the image has COLOUR=deep blue");
        }
    }

    static class Idle {
        public static void main(String[] args) throws Exception {
            Console.serve(_ -> "idle");
        }
    }
}
