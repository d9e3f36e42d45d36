#if defined(USE_TLS) && defined(MINIMAL)
#error "a minimal build has no TLS"
#endif

#ifdef USE_TLS
int open_secure(void);
#if LOG_LEVEL >= 2
void trace_handshake(void);
#endif
#elif defined(MINIMAL)
int open_stub(void);
#else
int open_plain(void);
#endif
