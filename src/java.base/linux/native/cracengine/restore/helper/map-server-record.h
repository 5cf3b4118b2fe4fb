/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef __CR_MAP_SERVER_RECORD_H__
#define __CR_MAP_SERVER_RECORD_H__

#include <stdint.h>

/* From criu to a --map-server: a mapping of the pages image. The server includes this file too. */
struct map_server_record {
    uint64_t address, length, offset;
};

#endif /* __CR_MAP_SERVER_RECORD_H__ */
