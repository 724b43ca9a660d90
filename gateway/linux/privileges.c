#include "gateway/linux/privileges.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

bool privileges_hide_memory(void)
{
    const struct rlimit none = {0};
    return setrlimit(RLIMIT_CORE, &none) == 0 && prctl(PR_SET_DUMPABLE, 0L) == 0;
}

bool privileges_keep_only_locking(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    if (setrlimit(RLIMIT_MEMLOCK, &limit) == 0) {
        return privileges_keep(0);
    }
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_MEMLOCK, &limit);
    }
    return privileges_keep(1U << CAP_IPC_LOCK) || privileges_keep(0);
}

bool privileges_keep(uint32_t capabilities)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {
        {.effective = capabilities, .permitted = capabilities}};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           syscall(SYS_capset, &header, sets) == 0;
}

#if defined(__x86_64__) && defined(__LP64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined(__ARM_EABI__) && defined(__ARMEL__)
#define ARCHITECTURE AUDIT_ARCH_ARM
#endif

#ifdef ARCHITECTURE

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW(call)                                        \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Anything else fails rather than kills, because a newer libc may try a call that it can do
 * without, and that must not stop a line. */
bool privileges_confine(void)
{
    struct sock_filter filter[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        LOAD(nr),
        ALLOW(sendto),
        ALLOW(sendmmsg),
        ALLOW(epoll_pwait),
        ALLOW(epoll_ctl),
        ALLOW(timerfd_settime),
        ALLOW(ppoll),
        ALLOW(recvfrom),
        ALLOW(read),
        ALLOW(write),
        ALLOW(pwrite64),
        ALLOW(fdatasync),
        ALLOW(getsockopt),
        ALLOW(getrandom),
        ALLOW(clock_gettime),
        ALLOW(futex),
        ALLOW(sched_yield),
        ALLOW(sched_getscheduler),
        ALLOW(brk),
        ALLOW(mremap),
        ALLOW(munmap),
        ALLOW(mprotect),
        ALLOW(madvise),
        ALLOW(mlock),
        ALLOW(rt_sigprocmask),
        ALLOW(rt_sigreturn),
        ALLOW(sigaltstack),
        ALLOW(restart_syscall),
        ALLOW(getpid),
        ALLOW(gettid),
        ALLOW(exit),
        ALLOW(exit_group),
#if ARCHITECTURE == AUDIT_ARCH_ARM
        ALLOW(send),
        ALLOW(recv),
        ALLOW(timerfd_settime64),
        ALLOW(ppoll_time64),
        ALLOW(clock_gettime64),
        ALLOW(futex_time64),
        ALLOW(mmap2),
        ALLOW(sigreturn),
#else
        ALLOW(mmap),
#endif
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0;
}

#else

/* Other processors need other calls, and rely on the systemd unit's filter. */
bool privileges_confine(void)
{
    return true;
}

#endif
