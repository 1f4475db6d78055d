// Preloaded into the runtime to make system calls fail. An order is "CALL ERRNO TIMES", given in
// FAILING_CALL at start-up, or later as `process.chdir("!" + order)`. An ERRNO of 0 moves only a
// few bytes instead. With a negative TIMES every second call is hit, without end.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { kFewBytes = 7 };

static struct Fault {
  const char* call;
  atomic_int number, left, seen;
} faults[] = {{"read"}, {"write"}, {"open"}, {"accept"}, {"wait"}, {"watch"}, {"thread"}, {"close"}};
enum { kRead, kWrite, kOpen, kAccept, kWait, kWatch, kThread, kClose, kCalls };

static void take_order(const char* order) {
  char call[16];
  int number, times;
  if (order == NULL || sscanf(order, "%15s %d %d", call, &number, &times) != 3) return;
  for (int index = 0; index < kCalls; ++index) {
    if (strcmp(call, faults[index].call) != 0) continue;
    faults[index].number = number;
    faults[index].left = times;
  }
}

__attribute__((constructor)) static void take_first_order(void) {
  take_order(getenv("FAILING_CALL"));
}

int chdir(const char* path) {
  if (path[0] != '!') return REAL(chdir)(path);
  take_order(path + 1);
  return 0;
}

// Whether the call must fail, with errno set. It may lower `size` instead.
static int fails(int call, size_t* size) {
  struct Fault* fault = &faults[call];
  if (fault->left == 0 || (fault->left < 0 && fault->seen++ % 2 != 0)) return 0;
  if (fault->left > 0) --fault->left;
  if (fault->number == 0 && size != NULL && *size > kFewBytes) *size = kFewBytes;
  if (fault->number != 0) errno = fault->number;
  return fault->number != 0;
}

// The standard descriptors are spared, since they carry the test's own report.
static int fails_on(int fd, int call, size_t* size) { return fd > 2 && fails(call, size); }

ssize_t read(int fd, void* into, size_t size) {
  return fails_on(fd, kRead, &size) ? -1 : REAL(read)(fd, into, size);
}

ssize_t write(int fd, const void* from, size_t size) {
  return fails_on(fd, kWrite, &size) ? -1 : REAL(write)(fd, from, size);
}

// Makes the call, on a piece of the first vector if it is to be short.
#define WITH_VECTORS(call, vectors, count, make_call) \
  struct iovec first = vectors[0];                    \
  if (fails_on(fd, call, &first.iov_len)) return -1;  \
  if (first.iov_len < vectors[0].iov_len) {           \
    vectors = &first;                                 \
    count = 1;                                        \
  }                                                   \
  return make_call

ssize_t readv(int fd, const struct iovec* vectors, int count) {
  WITH_VECTORS(kRead, vectors, count, REAL(readv)(fd, vectors, count));
}

ssize_t writev(int fd, const struct iovec* vectors, int count) {
  WITH_VECTORS(kWrite, vectors, count, REAL(writev)(fd, vectors, count));
}

ssize_t sendmsg(int fd, const struct msghdr* given, int flags) {
  struct msghdr message = *given;
  WITH_VECTORS(kWrite, message.msg_iov, message.msg_iovlen, REAL(sendmsg)(fd, &message, flags));
}

ssize_t recvmsg(int fd, struct msghdr* message, int flags) {
  return fails_on(fd, kRead, &message->msg_iov[0].iov_len) ? -1 : REAL(recvmsg)(fd, message, flags);
}

long syscall(long number, ...) {
  va_list list;
  va_start(list, number);
  size_t given[6];
  for (int index = 0; index < 6; ++index) given[index] = va_arg(list, size_t);
  va_end(list);
  if (number == SYS_recvfrom && fails_on((int)given[0], kRead, &given[2])) return -1;
  if (number == SYS_sendto && fails_on((int)given[0], kWrite, &given[2])) return -1;
  return REAL(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

int open(const char* path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  const int mode = va_arg(list, int);
  va_end(list);
  return fails(kOpen, NULL) ? -1 : REAL(open)(path, flags, mode);
}

int accept4(int fd, __SOCKADDR_ARG address, socklen_t* size, int flags) {
  return fails(kAccept, NULL) ? -1 : REAL(accept4)(fd, address, size, flags);
}

int epoll_wait(int fd, struct epoll_event* events, int room, int timeout) {
  return fails(kWait, NULL) ? -1 : REAL(epoll_wait)(fd, events, room, timeout);
}

int epoll_ctl(int epoll, int change, int fd, struct epoll_event* event) {
  if (change == EPOLL_CTL_ADD && fails(kWatch, NULL)) return -1;
  return REAL(epoll_ctl)(epoll, change, fd, event);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) {
  return fails(kThread, NULL) ? errno : REAL(pthread_create)(thread, attributes, body, argument);
}

int close_range(unsigned first, unsigned last, int flags) {
  return fails(kClose, NULL) ? -1 : REAL(close_range)(first, last, flags);
}
