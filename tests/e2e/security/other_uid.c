/* Preloaded, it reports each peer of a socket as the next uid, while the file $AS_STRANGER exists. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int getsockopt(int fd, int level, int name, void *value, socklen_t *length) {
    int (*real)(int, int, int, void *, socklen_t *) = dlsym(RTLD_NEXT, "getsockopt");
    int result = real(fd, level, name, value, length);
    const char *flag = getenv("AS_STRANGER");
    if (result == 0 && level == SOL_SOCKET && name == SO_PEERCRED && flag && !access(flag, F_OK))
        ((struct ucred *)value)->uid++;
    return result;
}
