#include "config.h"

int features(void) {
    int flags = 0;
#ifdef WITH_HTTP2
    flags |= 1;
#  ifndef WITH_TLS
    flags |= 2; /* clear-text HTTP/2 */
#  endif
#elif defined(WITH_TLS)
    flags |= 4;
#else
    flags |= 8;
#endif

#ifdef THREADED
    flags |= 16;
#  if LOG_LEVEL >= 2
    flags |= 32;
#  endif
#endif
    return flags;
}
