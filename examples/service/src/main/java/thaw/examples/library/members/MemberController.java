// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.members;

import jakarta.validation.Valid;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import thaw.examples.library.NotFoundException;

/** Shows and changes a member's contact details. */
@RestController
class MemberController {
    private final MemberRepository members;

    MemberController(MemberRepository members) {
        this.members = members;
    }

    @GetMapping("/members/{id}")
    MemberView member(@PathVariable long id) {
        return MemberView.of(find(id));
    }

    @PutMapping("/members/{id}")
    @Transactional
    MemberView changeContact(@PathVariable long id, @Valid @RequestBody ContactRequest contact) {
        Member member = find(id);
        member.changeContact(contact.name(), contact.email());
        return MemberView.of(member);
    }

    private Member find(long id) {
        return members.findById(id).orElseThrow(() -> new NotFoundException("member", id));
    }
}
