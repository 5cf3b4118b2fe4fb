// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
package thaw.examples.library.members;

import jakarta.validation.constraints.Email;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;

/** A member's new name and address. */
record ContactRequest(@NotBlank @Size(max = 100) String name, @NotBlank @Email @Size(max = 254) String email) {
}
