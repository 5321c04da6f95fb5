/* What gemmctl needs of published buffers beyond the public calls. */
#ifndef CLIENT_PUBLISHED_H
#define CLIENT_PUBLISHED_H

#include <gemmd/gemmd.h>

#include "gemmd.pb-c.h"

/* Publishes a copy of the start of `source` as a pack, which has no name. */
gemmd_status publish_pack(gemmd_buffer source, uint64_t bytes, gemmd_buffer *pack);

/* Sends a request whose reply has no body. It is never sent twice, since a name may be another
 * buffer's by the time that a new worker is there. */
gemmd_status tell_at_most_once(gemmd_conn conn, Gemmd__Request *request);

#endif
