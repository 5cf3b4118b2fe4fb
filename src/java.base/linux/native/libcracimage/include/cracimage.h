/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRACIMAGE_H
#define CRACIMAGE_H

/* The image library. Programs include only this file. Each group uses only those above it. */

/* Errors, memory and files */
#include "cracimage/problem.h"
#include "cracimage/progress.h"
#include "cracimage/parallel.h"
#include "cracimage/checksum.h"
#include "cracimage/file_io.h"
#include "cracimage/descriptor_passing.h"
#include "cracimage/path_set.h"
#include "cracimage/walk.h"
#include "cracimage/directory_lock.h"
#include "cracimage/file_systems.h"
#include "cracimage/trusted_way.h"
#include "cracimage/stage.h"

/* The platform */
#include "cracimage/platform.h"
#include "cracimage/cpu_features.h"
#include "cracimage/laziness.h"

/* Pages: sources, sinks, and a file that fills from a source on demand */
#include "cracimage/codec.h"
#include "cracimage/page_stream.h"
#include "cracimage/packed_file.h"
#include "cracimage/unpacker.h"

/* An image: its directory, generations and manifest */
#include "cracimage/image_layout.h"
#include "cracimage/page_names.h"
#include "cracimage/manifest.h"
#include "cracimage/keys.h"
#include "cracimage/sealing.h"
#include "cracimage/signature.h"
#include "cracimage/download.h"
#include "cracimage/image_access.h"
#include "cracimage/image_reader.h"
#include "cracimage/image_writer.h"
#include "cracimage/working_set.h"
#include "cracimage/unpacked_cache.h"

/* Whether a host has what an image needs */
#include "cracimage/host_check.h"
#include "cracimage/fingerprint.h"
#include "cracimage/guards.h"
#include "cracimage/neighbours.h"
#include "cracimage/file_locks.h"
#include "cracimage/carried.h"

#endif
