-- SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
CREATE TABLE IF NOT EXISTS counter (id integer PRIMARY KEY, served bigint NOT NULL);
INSERT INTO counter VALUES (1, 0) ON CONFLICT DO NOTHING;
