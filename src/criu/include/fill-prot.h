/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_FILL_PROT_H__
#define __CR_FILL_PROT_H__

/*
 * What a mapping is given only when its content is in place. On aarch64 the
 * kernel brings a page to the instruction cache once: when it is first executable.
 */
#ifdef CONFIG_AARCH64
#define PROT_AFTER_FILL PROT_EXEC
#else
#define PROT_AFTER_FILL 0
#endif

#endif /* __CR_FILL_PROT_H__ */
