// SPDX-License-Identifier: GPL-2.0-only

package thaw.test.starters;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;

/** A row with nothing but its id. */
@Entity
public class Purchase {
    @Id
    @GeneratedValue
    Long id;
}
