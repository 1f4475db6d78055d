#include "base/errno_names.h"

#include <algorithm>
#include <cerrno>

namespace spindle {
namespace {

constexpr int kUnknown = 4094;

// Numbers from 3000 up are Node's own, for failures that have no errno.
constexpr ErrnoName kNames[] = {
    {E2BIG, "E2BIG", "argument list too long"},
    {EACCES, "EACCES", "permission denied"},
    {EADDRINUSE, "EADDRINUSE", "address already in use"},
    {EADDRNOTAVAIL, "EADDRNOTAVAIL", "address not available"},
    {EAFNOSUPPORT, "EAFNOSUPPORT", "address family not supported"},
    {EAGAIN, "EAGAIN", "resource temporarily unavailable"},
    {3000, "EAI_ADDRFAMILY", "address family not supported"},
    {3001, "EAI_AGAIN", "temporary failure"},
    {3002, "EAI_BADFLAGS", "bad ai_flags value"},
    {3013, "EAI_BADHINTS", "invalid value for hints"},
    {3003, "EAI_CANCELED", "request canceled"},
    {3004, "EAI_FAIL", "permanent failure"},
    {3005, "EAI_FAMILY", "ai_family not supported"},
    {3006, "EAI_MEMORY", "out of memory"},
    {3007, "EAI_NODATA", "no address"},
    {3008, "EAI_NONAME", "unknown node or service"},
    {3009, "EAI_OVERFLOW", "argument buffer overflow"},
    {3014, "EAI_PROTOCOL", "resolved protocol is unknown"},
    {3010, "EAI_SERVICE", "service not available for socket type"},
    {3011, "EAI_SOCKTYPE", "socket type not supported"},
    {EALREADY, "EALREADY", "connection already in progress"},
    {EBADF, "EBADF", "bad file descriptor"},
    {EBUSY, "EBUSY", "resource busy or locked"},
    {ECANCELED, "ECANCELED", "operation canceled"},
    {4080, "ECHARSET", "invalid Unicode character"},
    {ECONNABORTED, "ECONNABORTED", "software caused connection abort"},
    {ECONNREFUSED, "ECONNREFUSED", "connection refused"},
    {ECONNRESET, "ECONNRESET", "connection reset by peer"},
    {EDESTADDRREQ, "EDESTADDRREQ", "destination address required"},
    {EEXIST, "EEXIST", "file already exists"},
    {EFAULT, "EFAULT", "bad address in system call argument"},
    {EFBIG, "EFBIG", "file too large"},
    {EHOSTUNREACH, "EHOSTUNREACH", "host is unreachable"},
    {EINTR, "EINTR", "interrupted system call"},
    {EINVAL, "EINVAL", "invalid argument"},
    {EIO, "EIO", "i/o error"},
    {EISCONN, "EISCONN", "socket is already connected"},
    {EISDIR, "EISDIR", "illegal operation on a directory"},
    {ELOOP, "ELOOP", "too many symbolic links encountered"},
    {EMFILE, "EMFILE", "too many open files"},
    {EMSGSIZE, "EMSGSIZE", "message too long"},
    {ENAMETOOLONG, "ENAMETOOLONG", "name too long"},
    {ENETDOWN, "ENETDOWN", "network is down"},
    {ENETUNREACH, "ENETUNREACH", "network is unreachable"},
    {ENFILE, "ENFILE", "file table overflow"},
    {ENOBUFS, "ENOBUFS", "no buffer space available"},
    {ENODEV, "ENODEV", "no such device"},
    {ENOENT, "ENOENT", "no such file or directory"},
    {ENOMEM, "ENOMEM", "not enough memory"},
    {ENONET, "ENONET", "machine is not on the network"},
    {ENOPROTOOPT, "ENOPROTOOPT", "protocol not available"},
    {ENOSPC, "ENOSPC", "no space left on device"},
    {ENOSYS, "ENOSYS", "function not implemented"},
    {ENOTCONN, "ENOTCONN", "socket is not connected"},
    {ENOTDIR, "ENOTDIR", "not a directory"},
    {ENOTEMPTY, "ENOTEMPTY", "directory not empty"},
    {ENOTSOCK, "ENOTSOCK", "socket operation on non-socket"},
    {ENOTSUP, "ENOTSUP", "operation not supported on socket"},
    {EOVERFLOW, "EOVERFLOW", "value too large for defined data type"},
    {EPERM, "EPERM", "operation not permitted"},
    {EPIPE, "EPIPE", "broken pipe"},
    {EPROTO, "EPROTO", "protocol error"},
    {EPROTONOSUPPORT, "EPROTONOSUPPORT", "protocol not supported"},
    {EPROTOTYPE, "EPROTOTYPE", "protocol wrong type for socket"},
    {ERANGE, "ERANGE", "result too large"},
    {EROFS, "EROFS", "read-only file system"},
    {ESHUTDOWN, "ESHUTDOWN", "cannot send after transport endpoint shutdown"},
    {ESPIPE, "ESPIPE", "invalid seek"},
    {ESRCH, "ESRCH", "no such process"},
    {ETIMEDOUT, "ETIMEDOUT", "connection timed out"},
    {ETXTBSY, "ETXTBSY", "text file is busy"},
    {EXDEV, "EXDEV", "cross-device link not permitted"},
    {kUnknown, "UNKNOWN", "unknown error"},
    {4095, "EOF", "end of file"},
    {ENXIO, "ENXIO", "no such device or address"},
    {EMLINK, "EMLINK", "too many links"},
    {EHOSTDOWN, "EHOSTDOWN", "host is down"},
    {EREMOTEIO, "EREMOTEIO", "remote I/O error"},
    {ENOTTY, "ENOTTY", "inappropriate ioctl for device"},
    {4028, "EFTYPE", "inappropriate file type or format"},
    {EILSEQ, "EILSEQ", "illegal byte sequence"},
    {ESOCKTNOSUPPORT, "ESOCKTNOSUPPORT", "socket type not supported"},
    {ENODATA, "ENODATA", "no data available"},
    {EUNATCH, "EUNATCH", "protocol driver not attached"},
    {ENOEXEC, "ENOEXEC", "exec format error"},
};

}  // namespace

std::span<const ErrnoName> errno_names() { return kNames; }

const ErrnoName& describe_errno(int number) {
  const ErrnoName* found = std::ranges::find(kNames, number, &ErrnoName::number);
  return found != std::end(kNames) ? *found : describe_errno(kUnknown);
}

}  // namespace spindle
