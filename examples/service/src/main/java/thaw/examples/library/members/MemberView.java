// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.members;

/** A member as clients see one. */
record MemberView(long id, String name, String email) {
    static MemberView of(Member member) {
        return new MemberView(member.getId(), member.getName(), member.getEmail());
    }
}
