// SPDX-License-Identifier: GPL-2.0-only

import com.arjuna.ats.arjuna.common.Uid;

/** Makes the ids of Narayana's transactions. */
public final class Transactions {
    private Transactions() { }

    public static void main(String[] args) throws Exception {
        Desk.serve(_ -> Desk.repeat(3, () -> new Uid(new Uid().stringForm())));
    }
}
