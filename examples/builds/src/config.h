#ifndef CONFIG_H
#define CONFIG_H

#if defined(WITH_HTTP2) && !defined(WITH_TLS)
#error "HTTP/2 needs TLS"
#endif

#if WORKERS > 1
#define THREADED
#endif

#endif
